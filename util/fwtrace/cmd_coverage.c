#include <inttypes.h>

#include "fwtrace/line_views.h"
#include "view/lines/views.h"

static bool summary, keep_missing;
static size_t capture_count;

static const struct cli_option options[] = {
	{ "summary", 0, NULL, "write a table of what was missed, and no lcov file", cli_set_flag,
	  &summary },
	{ "keep-missing", 0, NULL, "keep the files whose source is not here", cli_set_flag,
	  &keep_missing },
	{ 0 },
};

static void note_totals(const struct line_profile *lines)
{
	const struct coverage_totals all = coverage_add_up(lines);

	if (lines->from_records)
		diag_note(&cli_diag, "reached %" PRIu64 " of %" PRIu64 " functions",
			  all.functions.hit, all.functions.found);
	else
		diag_note(&cli_diag,
			  "reached %" PRIu64 " of %" PRIu64 " lines, %" PRIu64 " of %" PRIu64
			  " functions and %" PRIu64 " of %" PRIu64 " branches",
			  all.lines.hit, all.lines.found, all.functions.hit, all.functions.found,
			  all.branches.hit, all.branches.found);
}

static void note_omissions(struct lcov_omissions omitted)
{
	if (omitted.lines || omitted.functions || omitted.branches)
		diag_note(&cli_diag,
			  "left out, since lcov 2 would refuse them: %" PRIu64
			  " unreached branches, %" PRIu64 " unreached function%s and %" PRIu64
			  " reached line%s; --summary counts them",
			  omitted.branches, omitted.functions, plural(omitted.functions),
			  omitted.lines, plural(omitted.lines));
}

static void write_lines(FILE *file, struct line_profile *lines)
{
	if (lines->from_records)
		line_view_note_records("the coverage of functions");
	if (lines->lists_uninstrumented)
		diag_note(
			&cli_diag,
			"the code does not show which functions are instrumented, so those that are not show as not reached, although they may have run");
	if (lines->code->calls_were_hidden)
		diag_note(
			&cli_diag,
			"the threshold hid short calls, so a function that is shown as not reached may have run; trace without CONFIG_TRACE_RING_MIN_NS, or with CONFIG_TRACE_COUNT=y");
	if (lines->code->gaps || lines->code->range_counts.windows >
					 capture_count * lines->code->range_counts.cores.count)
		diag_note(
			&cli_diag,
			"the capture has gaps or pauses, so code that is shown as not reached may have run in them");
	if (!keep_missing)
		coverage_drop_missing(lines, &source_remaps);
	if (summary) {
		coverage_write_summary(file, lines, &source_remaps);
	} else {
		const struct lcov_omissions omitted = coverage_fit_to_lcov(lines);

		coverage_write_lcov(file, lines, &source_remaps);
		note_totals(lines);
		note_omissions(omitted);
	}
}

static int write_result(FILE *file, const struct code_profile *code)
{
	struct line_profile lines;
	int err = line_profile_build_coverage(&lines, code, &source_selection);

	if (!err)
		err = line_profile_add_declarations(&lines);
	if (!err)
		write_lines(file, &lines);
	line_profile_free(&lines);
	return err;
}

static int run(int count, char **captures)
{
	capture_count = count;
	return line_view_run((struct analysis_needs){ .refuses_samples = "coverage",
						      .image = true,
						      .counts_only = true },
			     count, captures, write_result);
}

const struct cli_command coverage_command = {
	.name = "coverage",
	.summary = "Write line, function and branch coverage for lcov",
	CLI_CAPTURES,
	.examples = "fwtrace coverage -e firmware.elf --summary test1.log test2.log\n"
		    "fwtrace coverage -e firmware.elf -o coverage.info serial.log\n"
		    "genhtml --branch-coverage -o html coverage.info\n",
	.options = { options, source_options, LINE_VIEW_OPTION_GROUPS },
	.run = run,
};
