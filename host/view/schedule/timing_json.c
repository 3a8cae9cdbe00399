/* `fwtrace timing` as JSON. */
#include "view/amount.h"
#include "view/schedule/views.h"

static void write_shares(struct json *json, const struct episode *episode)
{
	json_number(json, "tracer", episode->tracer);
	json_begin(json, "ran", '[', JSON_INLINE);
	for (size_t i = 0; i < episode->share_count; i++) {
		json_begin(json, NULL, '{', JSON_INLINE);
		json_string(json, "name", runner_name(episode->shares[i].runner));
		json_number(json, "time", episode->shares[i].time);
		json_end(json);
	}
	json_end(json);
}

/* `worst` may be NULL. */
static void write_measure(struct json *json, const char *key, const struct distribution *values,
			  uint64_t worst_start, const struct episode *worst)
{
	const struct durations *exact = &values->exact;

	if (!exact->count)
		return;
	json_begin(json, key, '{', JSON_INLINE);
	json_number(json, "count", exact->count);
	json_number(json, "min", exact->shortest);
	json_number(json, "mean", divide_rounding(exact->sum, exact->count));
	json_number(json, "p99", distribution_percentile(values, 99));
	json_number(json, "max", exact->longest);
	json_number(json, "max_from", worst_start);
	if (worst)
		write_shares(json, worst);
	json_end(json);
}

static void write_episode(struct json *json, const char *key, const struct episode *episode)
{
	json_begin(json, key, '{', JSON_INLINE);
	json_number(json, "from", episode->start);
	json_number(json, "time", episode->duration);
	json_literal(json, "finished", episode->is_cut ? "false" : "true");
	write_shares(json, episode);
	json_end(json);
}

static void write_row(struct json *json, const struct timing_row *row)
{
	const struct timing *timing = row->timing;
	const struct measure_with_worst *latency = &timing->latency, *response = &timing->response;

	json_begin(json, NULL, '{', JSON_LINES);
	json_string(json, "name", row->name);
	if (row->runner)
		json_number(json, "core", row->runner->core->core->number);
	if (row->runner && row->runner->has_priority)
		json_signed(json, "priority", row->runner->priority);
	write_measure(json, "period", &timing->period, timing->longest_period_start, NULL);
	write_measure(json, "jitter", &timing->jitter, timing->worst_jitter_start, NULL);
	write_measure(json, "latency", &latency->values, latency->worst.start, &latency->worst);
	write_measure(json, "response", &response->values, response->worst.start, &response->worst);
	if (timing->unfinished.duration)
		write_episode(json, "unfinished", &timing->unfinished);
	json_end(json);
}

static void write_rows(struct json *json, const char *key, const struct timing_report *report,
		       const char *kind)
{
	json_begin(json, key, '[', JSON_LINES);
	for (size_t i = 0; i < report->rows.count; i++)
		if (!strcmp(report->rows.items[i].kind, kind))
			write_row(json, &report->rows.items[i]);
	json_end(json);
}

static void write_inversion(struct json *json, const struct inversion *inversion)
{
	json_begin(json, NULL, '{', JSON_LINES);
	json_string(json, "waiter", runner_name(inversion->waiter));
	json_string(json, "holder", runner_name(inversion->holder));
	json_string(json, "object", inversion->object->name);
	json_number(json, "count", inversion->count);
	write_episode(json, "worst", &inversion->worst);
	json_number(json, "time_of_middle_tasks", inversion->time_of_middle_tasks);
	json_end(json);
}

void timing_report_write_json(const struct timing_report *report)
{
	const struct schedule *schedule = report->view.schedule;
	struct json json = { .file = report->view.file };

	json_begin(&json, NULL, '{', JSON_LINES);
	json_string(&json, "unit", cost_unit_name(schedule->events->unit));
	write_rows(&json, "tasks", report, "task");
	write_rows(&json, "interrupts", report, "interrupt");
	write_rows(&json, "spans", report, "span");
	json_begin(&json, "inversions", '[', JSON_LINES);
	for (size_t i = 0; i < schedule->objects.inversions.count; i++)
		if (schedule_view_shows(&report->view,
					schedule->objects.inversions.items[i].waiter))
			write_inversion(&json, &schedule->objects.inversions.items[i]);
	json_end(&json);
	json_end(&json);
}
