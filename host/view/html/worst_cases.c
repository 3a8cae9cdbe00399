#include "view/html/worst_cases.h"

/* A case of up to this many blocks is kept whole before any case gets its surroundings. */
#define DISTANCE_COST 32

static bool add_focus(struct focuses *focuses, uint64_t from, uint64_t length, bool wants_middle)
{
	return array_push(&focuses->list,
			  (struct focus){ from, from + length, wants_middle, DISTANCE_COST });
}

static bool add_episode(struct focuses *focuses, const struct episode *episode)
{
	return !episode->duration || add_focus(focuses, episode->start, episode->duration, true);
}

static bool add_running(struct focuses *focuses, const struct stopwatch *watch, bool wants_middle)
{
	return !watch->core ||
	       add_focus(focuses, watch->start, stopwatch_elapsed(watch), wants_middle);
}

static bool add_timing(struct focuses *focuses, const struct timing *timing)
{
	const struct durations *period = &timing->period.exact;

	return add_episode(focuses, &timing->latency.worst) &&
	       add_episode(focuses, &timing->response.worst) &&
	       add_episode(focuses, &timing->unfinished) &&
	       (!period->count ||
		add_focus(focuses, timing->longest_period_start, period->longest, false)) &&
	       (!timing->jitter.exact.count ||
		add_focus(focuses, timing->worst_jitter_start, 0, false)) &&
	       (!timing->in_a_row || add_focus(focuses, timing->last_start, 0, false));
}

/* A task that waits for work is idle, so what runs meanwhile is of no interest to it. */
static bool add_runner(struct focuses *focuses, const struct runner *runner)
{
	return add_timing(focuses, &runner->timing) &&
	       add_running(focuses, &runner->activation, true) &&
	       add_running(focuses, &runner->wait,
			   runner->state != TASK_STATE_BLOCKED || runner->waits_for_lock);
}

bool worst_cases_find(struct focuses *focuses, const struct schedule *schedule)
{
	const struct objects *objects = &schedule->objects;
	bool ok = true;

	for (size_t i = 0; ok && i < schedule->runners.count; i++)
		ok = add_runner(focuses, schedule->runners.items[i]);
	for (const struct span_totals *span = schedule->spans.by_name; ok && span;
	     span = span->hh.next)
		ok = add_timing(focuses, &span->timing);
	for (size_t i = 0; ok && i < schedule->spans.open.count; i++)
		ok = add_running(focuses, spans_open_watch(&schedule->spans, i), true);
	for (size_t i = 0; ok && i < objects->inversions.count; i++)
		ok = add_episode(focuses, &objects->inversions.items[i].worst);
	for (size_t i = 0; ok && i < objects->by_id.count; i++) {
		const struct episode *wait = &objects->by_id.items[i].longest_wait;

		ok = !wait->duration || add_focus(focuses, wait->start, wait->duration, false);
	}
	return ok;
}
