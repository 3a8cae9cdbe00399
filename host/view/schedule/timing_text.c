/* `fwtrace timing` as text. */
#include "base/quote.h"
#include "view/amount.h"
#include "view/schedule/views.h"

static void write_amount(const struct schedule_view *view, const char *before, int width,
			 uint64_t value)
{
	char amount[AMOUNT_SIZE];

	fprintf(view->file, "%s%*s", before, width,
		amount_format(value, view->schedule->events->unit, amount));
}

/* To the microsecond, so that it can be found in a timeline or given to --from. */
static void write_moment(const struct schedule_view *view, const char *before, uint64_t time)
{
	if (view->schedule->events->unit == UNIT_NANOSECONDS)
		fprintf(view->file, "%s%" PRIu64 ".%03" PRIu64 " ms", before, time / 1000000,
			time / 1000 % 1000);
	else
		fprintf(view->file, "%s%" PRIu64, before, time);
}

static void write_measure(const struct schedule_view *view, const char *name,
			  const struct distribution *values, uint64_t worst_start)
{
	const struct durations *exact = &values->exact;

	if (!exact->count)
		return;
	fprintf(view->file, "  %-9s%8" PRIu64, name, exact->count);
	write_amount(view, " ", 10, exact->shortest);
	write_amount(view, " ", 10, divide_rounding(exact->sum, exact->count));
	write_amount(view, " ", 10, distribution_percentile(values, 99));
	write_amount(view, " ", 10, exact->longest);
	write_moment(view, "  ", worst_start);
	fputc('\n', view->file);
}

/* Ends the line. */
static void write_shares(const struct schedule_view *view, const struct episode *episode)
{
	uint64_t rest = episode->duration;

	for (size_t i = 0; i < episode->share_count; i++) {
		const struct share *share = &episode->shares[i];

		escape_line_between(view->file, i ? ", " : " ", runner_name(share->runner), "");
		write_amount(view, " ", 0, share->time);
		rest -= MIN(rest, share->time);
	}
	if (rest)
		write_amount(view, episode->share_count ? ", others " : " others ", 0, rest);
	if (episode->tracer)
		write_amount(view, "; the tracer's part was ", 0, episode->tracer);
	fputc('\n', view->file);
}

static void write_worst(const struct schedule_view *view, const char *name,
			const struct episode *worst)
{
	if (!worst->duration)
		return;
	fprintf(view->file, "  In the worst %s ran:", name);
	write_shares(view, worst);
}

static void write_priority(FILE *file, const struct runner *task)
{
	if (task->has_priority)
		fprintf(file, " (priority %" PRId64 ")", task->priority);
}

static void write_row(const struct schedule_view *view, const struct timing_row *row)
{
	const struct timing *timing = row->timing;
	FILE *file = view->file;

	fputs(row->kind, file);
	escape_line_between(file, " ", row->name, "");
	if (row->runner)
		write_priority(file, row->runner);
	if (row->runner && view->schedule->cores.count > 1)
		fprintf(file, " on core %u", row->runner->core->core->number);
	fprintf(file, "\n%19s %10s %10s %10s %10s  %s\n", "count", "min", "mean", "99%", "max",
		"max from");
	write_measure(view, "period", &timing->period, timing->longest_period_start);
	write_measure(view, "jitter", &timing->jitter, timing->worst_jitter_start);
	write_measure(view, "latency", &timing->latency.values, timing->latency.worst.start);
	write_measure(view, "response", &timing->response.values, timing->response.worst.start);
	write_worst(view, "latency", &timing->latency.worst);
	write_worst(view, "response", &timing->response.worst);
	if (timing->unfinished.duration <= timing->response.worst.duration)
		return;
	write_moment(view, "  The one from ", timing->unfinished.start);
	write_amount(view, " had not finished after ", 0, timing->unfinished.duration);
	fputs(", in which ran:", file);
	write_shares(view, &timing->unfinished);
}

static void write_inversion(const struct schedule_view *view, const struct inversion *inversion)
{
	const struct kernel_object *object = inversion->object;
	FILE *file = view->file;

	escape_line_between(file, "priority inversion: ", runner_name(inversion->waiter), "");
	write_priority(file, inversion->waiter);
	fprintf(file, " waited %" PRIu64 " time%s for", inversion->count, plural(inversion->count));
	if (object->is_named)
		fprintf(file, " %s", object_kind_name(object->kind));
	escape_line_between(file, " ", object->name, ", held by ");
	escape_line(file, runner_name(inversion->holder));
	write_priority(file, inversion->holder);
	write_moment(view, "\n  The longest wait, from ", inversion->worst.start);
	write_amount(view, inversion->worst.is_cut ? ", had not finished after " : ", took ", 0,
		     inversion->worst.duration);
	fputs(inversion->worst.duration ? ", in which ran:" : "", file);
	write_shares(view, &inversion->worst);
	if (!inversion->time_of_middle_tasks)
		return;
	write_amount(view, "  Tasks with priorities between the two took ", 0,
		     inversion->time_of_middle_tasks);
	fputs(" of it\n", file);
}

void timing_report_write_text(const struct timing_report *report)
{
	const struct schedule_view *view = &report->view;
	const struct objects *objects = &view->schedule->objects;
	enum cost_unit unit = view->schedule->events->unit;

	fprintf(view->file, "Timing in %s\n",
		unit == UNIT_NANOSECONDS ? "true time, with the tracer's own work" :
					   cost_unit_name(unit));
	for (size_t i = 0; i < report->rows.count; i++) {
		fputc('\n', view->file);
		write_row(view, &report->rows.items[i]);
	}
	for (size_t i = 0; i < objects->inversions.count; i++) {
		if (!schedule_view_shows(view, objects->inversions.items[i].waiter))
			continue;
		fputc('\n', view->file);
		write_inversion(view, &objects->inversions.items[i]);
	}
}
