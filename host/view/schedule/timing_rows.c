/* What `fwtrace timing` lists, and whether it keeps its deadlines. */
#include "view/amount.h"
#include "view/schedule/views.h"

static bool was_timed(const struct timing *timing)
{
	return timing->last_core || timing->latency.values.exact.count;
}

static int collect_runners(struct timing_report *report, enum track_kind kind)
{
	const struct schedule *schedule = report->view.schedule;

	for (size_t i = 0; i < schedule->runners.count; i++) {
		const struct runner *runner = schedule->runners.items[i];
		const struct timing_row row = { runner_kind_name(runner), runner_name(runner),
						runner, &runner->timing };

		if (was_timed(row.timing) && runner->track->kind == kind &&
		    schedule_view_shows(&report->view, runner) && !array_push(&report->rows, row))
			return ERR_MEMORY;
	}
	return 0;
}

int timing_report_collect(struct timing_report *report)
{
	const struct span_totals *span = report->view.schedule->spans.by_name;
	int err = collect_runners(report, TRACK_TASK) ?: collect_runners(report, TRACK_INTERRUPT);

	for (; !err && span; span = span->hh.next)
		if (!array_push(&report->rows,
				(struct timing_row){ "span", span->name, NULL, &span->timing }))
			err = ERR_MEMORY;
	return err;
}

/* An activation that never ended counts too, or a task that hangs would meet any deadline. */
static bool row_meets(const struct events *events, const struct timing_row *row, uint64_t limit)
{
	const struct episode *worst = &row->timing->response.worst;
	char took[AMOUNT_SIZE], start[AMOUNT_SIZE], allowed[AMOUNT_SIZE];

	if (row->timing->unfinished.duration > worst->duration)
		worst = &row->timing->unfinished;
	if (worst->duration > limit)
		diag_summary(events->diag, "deadline missed: %s %s %s %s, from %s; the limit is %s",
			     row->kind, row->name,
			     worst->is_cut ? "had not finished after" : "took",
			     amount_format(worst->duration, events->unit, took),
			     amount_format(worst->start, events->unit, start),
			     amount_format(limit, events->unit, allowed));
	return worst->duration <= limit;
}

bool timing_report_meets(const struct timing_report *report, const struct response_limit *limit)
{
	const struct events *events = report->view.schedule->events;
	bool meets = true, was_judged = false;

	for (size_t i = 0; i < report->rows.count; i++) {
		const struct timing_row *row = &report->rows.items[i];

		if (!pattern_matches(limit->pattern, row->name))
			continue;
		was_judged |= row->timing->response.values.exact.count != 0;
		meets &= row_meets(events, row, limit->time.value);
	}
	if (meets && !was_judged)
		diag_summary(
			events->diag,
			"--deadline fails: no task, interrupt or span named '%s' ran from start to end in %s",
			limit->pattern, events->capture);
	return meets && was_judged;
}
