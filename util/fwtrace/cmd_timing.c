#include "common/analysis.h"
#include "view/schedule/views.h"

static ARRAY(struct response_limit) deadlines;
static bool allow_losses;

static const char *add_deadline(void *target, const char *value)
{
	const char *equals = strrchr(value, '=');
	struct response_limit limit;

	(void)target;
	if (!equals || equals == value || filter_set_time(&limit.time, equals + 1))
		return "a name and a time, such as control=2.5ms";
	limit.pattern = strndup(value, equals - value);
	if (limit.pattern && array_push(&deadlines, limit))
		return NULL;
	free(limit.pattern);
	return "fewer values";
}

static const struct cli_option options[] = {
	{ "deadline", 0, "NAME=TIME",
	  "exit 3 if a response of this task, interrupt or span took longer; repeatable",
	  add_deadline, NULL },
	{ "allow-losses", 0, NULL, "let --deadline pass although the capture lost data",
	  cli_set_flag, &allow_losses },
	{ 0 },
};

static int check_unit(const struct events *events)
{
	if (!events->unit)
		return fail_without_time(events, "timing");
	for (size_t i = 0; i < deadlines.count; i++)
		if (deadlines.items[i].time.is_time && events->unit != UNIT_NANOSECONDS)
			return diag_fail(
				&cli_diag, ERR_EMPTY,
				"%s: counts %s, not seconds: give --deadline a plain number, or use --cost time with --timestamp-hz",
				events->capture, cost_unit_name(events->unit));
	return 0;
}

static int check_deadlines(const struct timing_report *report)
{
	bool passes = true;

	for (size_t i = 0; i < deadlines.count; i++)
		passes &= timing_report_meets(report, &deadlines.items[i]);
	if (deadlines.count)
		passes &= analysis_may_judge(report->view.schedule->events, "--deadline",
					     allow_losses);
	return passes ? 0 : EXIT_OVER_LIMIT;
}

static bool has_several_tasks(const struct schedule *schedule)
{
	for (size_t i = 0; i < schedule->runners.count; i++) {
		const struct track *track = schedule->runners.items[i]->track;

		if (track && track->kind == TRACK_TASK && track->key != TASK_MAIN)
			return true;
	}
	return false;
}

static int show(struct timing_report *report)
{
	const struct schedule *schedule = report->view.schedule;
	const char *capture = schedule->events->capture;
	struct output output;

	if (!schedule->has_task_states && has_several_tasks(schedule))
		diag_note(
			&cli_diag,
			"%s: does not say when tasks become ready or block, so they are not timed; hooks such as fwtrace_freertos.h record that",
			capture);
	if (!report->rows.count && !schedule->objects.inversions.count && !deadlines.count)
		return diag_fail(
			&cli_diag, ERR_EMPTY,
			"%s: nothing to time: no task woke, and no interrupt or span began",
			capture);

	int err = result_open(&output);

	if (err)
		return err;
	report->view.file = output.file;
	(output_json ? timing_report_write_json : timing_report_write_text)(report);
	return output_close(&output, 0) ?: check_deadlines(report);
}

static int run(int count, char **captures)
{
	struct pipeline pipeline;
	struct schedule schedule = { .events = &pipeline.events };
	struct timing_report report = { .view = { NULL, &schedule, &filter_selection } };
	const struct event_sink sink = schedule_sink(&schedule);
	int result = analysis_run(&pipeline, &sink,
				  (struct analysis_needs){ .image_if_it_matches = true,
							   .refuses_samples = "a timing report" },
				  count, captures);

	if (!result)
		result = check_unit(&pipeline.events);
	if (!result)
		result = timing_report_collect(&report);
	if (!result)
		result = show(&report);
	free(report.rows.items);
	schedule_free(&schedule);
	pipeline_free(&pipeline);
	return result;
}

const struct cli_command timing_command = {
	.name = "timing",
	.summary = "Give periods, latencies and response times, and check deadlines",
	CLI_ONE_CAPTURE,
	.description = "For each task, interrupt and span. It also names priority inversions.\n",
	.examples = "fwtrace timing -e firmware.elf serial.log\n"
		    "fwtrace timing -e firmware.elf --deadline control=2ms serial.log\n",
	.options = { options, json_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
