#include "common/analysis.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "view/sampling.h"

static enum source_kind source;
static struct trace_reader_options execution;

static const char *set_source(void *target, const char *value)
{
	static const char *const names[] = { [SOURCE_RECORDS] = "records",
					     [SOURCE_TRACE] = "trace",
					     [SOURCE_SAMPLES] = "samples",
					     [SOURCE_EXCEPTIONS] = "exceptions" };

	return CLI_CHOOSE((enum source_kind *)target, value, names) ?
		       NULL :
		       "records, trace, samples or exceptions";
}

static const char *set_cost(void *target, const char *value)
{
	static const char *const names[] = { [UNIT_INSTRUCTIONS] = "instructions",
					     [UNIT_CYCLES] = "cycles",
					     [UNIT_TICKS] = "time" };

	return CLI_CHOOSE((enum cost_unit *)target, value, names) ? NULL :
								    "instructions, cycles or time";
}

const struct cli_option analysis_options[] = {
	{ "use", 0, "records|trace|samples|exceptions",
	  "which to take costs from, in a capture with several", set_source, &source },
	{ "cost", 0, "UNIT",
	  "for instruction trace: instructions, cycles or time; by default the best traced",
	  set_cost, &execution.unit },
	{ "timestamp-hz", 0, "HZ", "the rate of the trace's timestamps, to show time in seconds",
	  cli_set_real, &execution.timestamp_hz },
	{ "no-inline", 0, NULL,
	  "for instruction trace: count inlined code as part of the function around it",
	  cli_set_flag, &execution.real_frames_only },
	{ 0 },
};

/* The default image is used only if its build ID matches, so failing to open it is no error. */
static int open_spare_images(const struct address_map **images)
{
	static struct address_map spare;
	struct diag ignored = { 0 };
	struct mapping mapping = { 0 };
	const char *reason, *path = images_default_path(&reason);

	if (path && !spare.mappings.count && !image_open_elf(path, &ignored, &mapping.image))
		address_map_add(&spare, mapping);
	*images = &spare;
	return mapping.image ? named_files_add_input(path) : 0;
}

static int check_symbols(const struct address_map *images)
{
	for (size_t i = 0; i < images->mappings.count; i++)
		if (images->mappings.items[i].image->function_count)
			return 0;
	if (!images->mappings.count)
		return 0;
	return diag_fail(&cli_diag, ERR_FORMAT,
			 "%s: is stripped: it has no symbols; use the ELF as the linker wrote it",
			 images->mappings.items[0].image->path);
}

static void note_ignored_cost(const struct pipeline *pipeline)
{
	enum cost_unit unit = pipeline->events.unit;

	if (execution.unit && pipeline->source == SOURCE_RECORDS &&
	    !(execution.unit == UNIT_TICKS && unit))
		diag_note(
			&cli_diag,
			"%s: function records count %s, whatever --cost says; CONFIG_TRACE_ETM=y records instructions and cycles",
			pipeline->events.capture, unit ? "time" : "calls");
}

static void note_cut_stacks(const struct events *events, int capture_count)
{
	if (events->unit && events->stacks_were_cut)
		diag_note(
			&cli_diag,
			"%s%sgaps or pauses cut the call stacks, so a total lacks what ran while its function was not known to be on the stack: those of outer functions may be far too low. Self costs do not depend on the stacks",
			capture_count == 1 ? events->capture : "", capture_count == 1 ? ": " : "");
}

static void note_samples(const struct events *events, int capture_count)
{
	diag_note(
		&cli_diag,
		"%s%sthe figures are from %" PRIu64
		" PC sample%s, with no counts of calls; a share of them is within %.1f points of the true one, with 95%% confidence",
		capture_count == 1 ? events->capture : "", capture_count == 1 ? ": " : "",
		events->samples, plural(events->samples), sampling_margin_max(events->samples));
}

static int run_captures(struct pipeline *pipeline, int count, char **captures)
{
	int err = 0;

	for (int i = 0; !err && i < count; i++) {
		err = pipeline_run(pipeline, captures[i]);
		if (!err)
			note_ignored_cost(pipeline);
	}
	progress_clear();
	return err ? err : pipeline_finish(pipeline);
}

static bool writes_to_file(void)
{
	struct stat status;

	return (output_path && strcmp(output_path, "-")) ||
	       (!fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode));
}

static void before_read(void *ctx, const struct input *input)
{
	const struct analysis_needs *needs = ctx;

	if (needs->before_read)
		needs->before_read(needs->ctx, input);
	if (!needs->before_read || writes_to_file())
		progress_show(input);
}

static int choose_images(struct pipeline_options *options, const struct analysis_needs *needs)
{
	const struct address_map **images = &options->capture.images;
	int err = 0;

	*images = needs->images;
	if (!*images)
		err = (needs->image ? images_open_or_default : images_open)(images);
	if (!err && !needs->may_lack_calls && !needs->addresses_only)
		err = check_symbols(*images);
	if (!err && needs->image_if_it_matches && !(*images)->mappings.count)
		err = open_spare_images(&options->spare_images);
	return err;
}

static bool is_switched_on(const char *variable)
{
	const char *value = getenv(variable);

	return value && !strcmp(value, "1");
}

int analysis_choose(struct analysis_needs needs, struct pipeline_options *options)
{
	*options = (struct pipeline_options){
		.capture = capture_options,
		.source = needs.instructions ? SOURCE_TRACE : source,
		.execution = execution,
		.selection = selection_is_everything(&filter_selection) ? NULL : &filter_selection,
		.may_lack_calls = needs.may_lack_calls,
		.places_text = needs.places_text,
		.nests_records = needs.nests_records,
		.refuses_samples = needs.refuses_samples,
		.prefers_samples = needs.prefers_samples,
		.needs_code = needs.image || needs.real_frames_only,
	};
	int err = filter_options_check();

	if (!err)
		err = choose_images(options, &needs);
	if (needs.counts_only)
		options->execution.unit = UNIT_INSTRUCTIONS;
	options->execution.real_frames_only |= needs.real_frames_only;
	options->execution.no_fast_path = is_switched_on("FWTRACE_NO_FAST_PATH");
	options->execution.notes_fast_path = is_switched_on("FWTRACE_FAST_PATH_STATS");
	return err;
}

int analysis_run(struct pipeline *pipeline, const struct event_sink *sink,
		 struct analysis_needs needs, int count, char **captures)
{
	struct pipeline_options options;
	int err = analysis_choose(needs, &options);

	options.capture.before_read = before_read;
	options.capture.ctx = &needs;
	pipeline_init(pipeline, &options, sink, &cli_diag);
	if (!err)
		err = run_captures(pipeline, count, captures);
	if (!err && pipeline->events.unit == UNIT_SAMPLES)
		note_samples(&pipeline->events, count);
	else if (!err && needs.shows_totals && pipeline->source != SOURCE_EXCEPTIONS)
		note_cut_stacks(&pipeline->events, count);
	return err;
}

bool analysis_may_judge(const struct events *events, const char *option, bool allow_losses)
{
	uint64_t gaps = losses_data_gap_count(&events->losses);

	if (gaps && gaps == losses_edge_gap_count(&events->losses)) {
		diag_summary(&cli_diag, "%s judges only the part of the run that %s holds", option,
			     events->capture);
		return true;
	}
	if (gaps && !allow_losses)
		diag_note(&cli_diag,
			  "%s fails: %s has lost data in %" PRIu64
			  " place%s; --allow-losses judges what is left",
			  option, events->capture, gaps, plural(gaps));
	return !gaps || allow_losses;
}

int analysis_profile(struct analysis_needs needs, int count, char **captures,
		     analysis_show_fn *show)
{
	struct profile profile = { 0 };
	const struct event_sink sink = (needs.is_flat ? profile_flat_sink : profile_sink)(&profile);
	struct pipeline pipeline;
	int err = analysis_run(&pipeline, &sink, needs, count, captures);

	if (!err)
		err = profile_finish(&profile, &pipeline.events);
	if (!err)
		err = show(&profile, &pipeline);
	profile_free(&profile);
	pipeline_free(&pipeline);
	return err;
}
