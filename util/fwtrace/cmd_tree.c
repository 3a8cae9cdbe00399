#include "base/clock.h"
#include "common/analysis.h"
#include "view/tree/tree.h"

/* How long a live capture may be silent before the rows that are held back are shown. */
#define IDLE_FLUSH_MS 300

static struct tree tree;

static const char *set_last(void *target, const char *value)
{
	uint64_t *last = target;

	return cli_set_number(last, value) || !*last || *last > TREE_LAST_MAX ?
		       "a number from 1 to 1000000" :
		       NULL;
}

static const struct cli_option options[] = {
	{ "last", 0, "N", "only the last N lines of calls before each crash, or before the end",
	  set_last, &tree.options.last },
	{ "no-fold", 0, NULL, "give every call its own line", cli_set_flag,
	  &tree.options.unfolded },
	{ "no-text", 0, NULL, "leave out the console's text", cli_set_flag,
	  &tree.options.without_text },
	{ 0 },
};

/* A write error stays in the stream, where the next row finds it. */
static void flush_if_idle(void *ctx, const struct input *input)
{
	if (deadline_passed(&(struct deadline){ IDLE_FLUSH_MS }, input))
		tree_flush(ctx);
}

static void note_unplaced_text(enum source_kind source)
{
	if (source == SOURCE_TRACE)
		diag_note(
			&cli_diag,
			"instruction trace does not say when text was printed, so each line stands ahead of all the calls of the next dump; CONFIG_TRACE_RING=y with CONFIG_TRACE_RING_CONSOLE_LINES=y records its place");
	else
		diag_note(
			&cli_diag,
			"the ring has no event for any line of text, so each stands ahead of the calls that were sent after it; CONFIG_TRACE_RING_CONSOLE_LINES=y records them, until they are overwritten");
}

static int run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true,
					      .nests_records = true,
					      .refuses_samples = "a call tree",
					      .places_text = !tree.options.without_text,
					      .before_read = output_path ? NULL : flush_if_idle,
					      .ctx = &tree };
	const struct event_sink sink = tree_sink(&tree);
	struct pipeline pipeline;
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	tree.writer = (struct tree_writer){ .file = output.file, .json = output_json };
	tree.events = &pipeline.events;
	err = analysis_run(&pipeline, &sink, needs, count, captures);
	if (!err)
		err = tree_finish(&tree);
	if (!err && tree_has_unplaced_text(&tree))
		note_unplaced_text(pipeline.source);
	tree_free(&tree);
	pipeline_free(&pipeline);
	return output_close(&output, err);
}

const struct cli_command tree_command = {
	.name = "tree",
	.summary = "Show the calls in order, indented, with their durations",
	CLI_ONE_CAPTURE,
	.description =
		"A line stands for all the calls that were folded into it, and shows their sum.\n",
	.examples = "fwtrace tree -e firmware.elf --depth 3 serial.log\n"
		    "fwtrace tree -e firmware.elf --last 20 crash.log\n",
	.options = { options, json_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
