#include <pthread.h>

#include "fwtrace/capture_info.h"
#include "fwtrace/line_views.h"
#include "view/html/page.h"

#define NOTES_MAX 100

static struct page_notes notes;
static struct page_options page_options = { .paths = &source_remaps, .notes = &notes };

static const struct cli_option options[] = {
	{ "title", 0, "TEXT", "the page's heading; by default the capture's name", cli_set_string,
	  &page_options.title },
	{ "no-source", 0, NULL, "leave out the source text, but not the figures for each line",
	  cli_set_flag, &page_options.without_source },
	REMAP_OPTION,
	{ 0 },
};

static void (*print_note)(void *ctx, const char *message);

/* Whoever opens the page did not see the warnings. Decoder threads give some of them. */
static void keep_note(void *ctx, const char *message)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	char *copy = strdup(message);

	print_note(ctx, message);
	pthread_mutex_lock(&lock);
	if (!copy || notes.list.count == NOTES_MAX || !array_push(&notes.list, copy)) {
		notes.left_out++;
		free(copy);
	}
	pthread_mutex_unlock(&lock);
}

/* The filters count the instructions that they pass on as a result, though no call may be left. */
static int check_filters(const struct page *page)
{
	const struct profile *profile = &page->code.calls;

	if (page->code.instructions.count && selection_chooses_calls(&filter_selection) &&
	    !profile->all_calls && !profile->all_cost)
		return diag_fail(&cli_diag, ERR_EMPTY, "%s: the filters leave no call",
				 page->events->capture);
	return 0;
}

static int show(struct page *page, const struct pipeline *pipeline)
{
	const char *capture = pipeline->events.capture;
	const struct info info = info_of(&page->code.calls, pipeline);
	struct page_options chosen = page_options;
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	chosen.info = &info;
	if (!chosen.title)
		chosen.title = basename(capture)[0] ? basename(capture) : capture;
	diag_note_left_out(&cli_diag);
	return output_close(&output, page_write(output.file, page, &chosen));
}

static int run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true,
					      .shows_totals = true,
					      .places_text = true,
					      .nests_records = true,
					      .prefers_samples = true };
	struct pipeline pipeline = { 0 };
	struct page page;

	page_init(&page, &pipeline.events, &filter_selection, &cli_diag);
	print_note = cli_diag.note;
	cli_diag.note = keep_note;

	const struct event_sink sink = page_sink(&page);
	int err = analysis_run(&pipeline, &sink, needs, count, captures);

	if (!err)
		err = line_view_finish(&page.code, &pipeline);
	if (!err)
		err = check_filters(&page);
	if (!err)
		err = page_finish(&page);
	if (!err)
		err = show(&page, &pipeline);
	page_free(&page);
	pipeline_free(&pipeline);
	return err;
}

const struct cli_command html_command = {
	.name = "html",
	.summary = "Write one web page that shows a whole capture",
	CLI_ONE_CAPTURE,
	.description =
		"The page loads nothing, so it can be opened offline or attached to a bug.\n",
	.examples = "fwtrace html -e firmware.elf -o report.html serial.log\n"
		    "fwtrace html -e firmware.elf --no-source --from 1.2s -o bug.html serial.log\n",
	.options = { options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
