#include "common/analysis.h"
#include "view/schedule/views.h"
#include "view/totals.h"

static struct report_options report;
static bool csv, noisy;

/* What a row stands for. */
static const struct grouping {
	const char *name;
	bool by_file;
	/* Both are NULL if the rows come from the profile of functions. */
	struct event_sink (*breakdown)(struct breakdown *breakdown);
	schedule_report_fn *of_schedule;
} groupings[] = {
	{ .name = "function" },
	{ .name = "file", .by_file = true },
	{ .name = "stage", .breakdown = breakdown_by_stage },
	{ .name = "task", .of_schedule = task_report_write },
	{ .name = "span", .of_schedule = span_report_write },
	{ .name = "object", .of_schedule = object_report_write },
};

static const struct grouping *grouping = groupings;

static const char *set_order(void *target, const char *value)
{
	static const char *const names[] = {
		[ORDER_SELF] = "self",
		[ORDER_TOTAL] = "total",
		[ORDER_CALLS] = "calls",
		[ORDER_NAME] = "name",
	};

	report.order_given = true;
	return CLI_CHOOSE((enum report_order *)target, value, names) ? NULL :
								       "self, total, calls or name";
}

static const char *set_grouping(void *target, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++) {
		if (!strcmp(value, groupings[i].name)) {
			*(const struct grouping **)target = &groupings[i];
			return NULL;
		}
	}
	return "function, file, stage, task, span or object";
}

static const struct cli_option options[] = {
	{ "sort", 0, "KEY", "self (the default), total, calls or name", set_order, &report.order },
	{ "by", 0, "function|file|stage|task|span|object", "what a row stands for", set_grouping,
	  &grouping },
	{ "top", 0, "N", "only the first N rows", cli_set_number, &report.most_rows },
	{ "noisy", 0, NULL, "name the small hot functions, and the flag that excludes them",
	  cli_set_flag, &noisy },
	{ "csv", 0, NULL, "write CSV", cli_set_flag, &csv },
	{ 0 },
};

static int show(const struct profile *profile, const struct pipeline *pipeline)
{
	struct output output;
	int err = result_open(&output);

	(void)pipeline;
	if (err)
		return err;
	if (report.order_given && report.order <= ORDER_TOTAL && !profile->unit)
		diag_note(
			&cli_diag,
			"the capture has no time, so this is sorted by calls; " HOW_TO_RECORD_TIME);
	err = noisy ? noisy_write(output.file, profile) :
		      report_write(output.file, profile, &report);
	return output_close(&output, err);
}

static int run_breakdown(int count, char **captures)
{
	struct pipeline pipeline;
	struct breakdown breakdown = { .events = &pipeline.events };
	const struct event_sink sink = grouping->breakdown(&breakdown);
	struct output output;
	int err = analysis_run(&pipeline, &sink,
			       (struct analysis_needs){ .image_if_it_matches = true,
							.refuses_samples = "a report by stage" },
			       count, captures);

	if (!err)
		err = result_open(&output);
	if (!err) {
		breakdown_write(output.file, &breakdown, grouping->name, &report);
		err = output_close(&output, 0);
	}
	breakdown_free(&breakdown);
	pipeline_free(&pipeline);
	return err;
}

static int run_schedule(int count, char **captures)
{
	struct pipeline pipeline;
	struct schedule schedule = { .events = &pipeline.events };
	const struct event_sink sink = schedule_sink(&schedule);
	struct output output;
	int err = analysis_run(&pipeline, &sink,
			       (struct analysis_needs){ .image_if_it_matches = true }, count,
			       captures);

	if (!err && !pipeline.events.unit)
		err = fail_without_time(&pipeline.events, "this report");
	if (!err)
		err = result_open(&output);
	if (!err) {
		const struct schedule_view view = { output.file, &schedule, &filter_selection };

		err = output_close(&output, grouping->of_schedule(&view, &report));
	}
	schedule_free(&schedule);
	pipeline_free(&pipeline);
	return err;
}

static int run(int count, char **captures)
{
	if (csv + output_json + noisy > 1)
		return diag_fail(&cli_diag, ERR_USAGE,
				 "give only one of --csv, --json and --noisy");
	report.format = csv ? REPORT_CSV : output_json ? REPORT_JSON : REPORT_TEXT;
	report.by_file = grouping->by_file;
	if (grouping->of_schedule && !noisy)
		return run_schedule(count, captures);
	if (grouping->breakdown && !noisy)
		return run_breakdown(count, captures);
	return analysis_profile((struct analysis_needs){ .image = noisy,
							 .shows_totals = !noisy,
							 .is_flat = !noisy,
							 .image_if_it_matches = true },
				count, captures, show);
}

const struct cli_command report_command = {
	.name = "report",
	.summary = "List the functions, with their calls and costs",
	CLI_CAPTURES,
	.examples = "fwtrace report -e firmware.elf --top 20 serial.log\n"
		    "fwtrace report --symbols System.map --json boot1.log boot2.log\n",
	.options = { options, json_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
