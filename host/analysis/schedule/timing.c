#include "analysis/schedule/schedule.h"

int stopwatch_start(struct stopwatch *watch, const struct schedule_core *core)
{
	const struct schedule *schedule = core->schedule;

	if (!array_reserve(&watch->times, schedule->runners.count))
		return ERR_MEMORY;
	watch->times.count = schedule->runners.count;
	for (size_t i = 0; i < watch->times.count; i++)
		watch->times.items[i] = schedule->runners.items[i]->time;
	watch->core = core;
	watch->start = core->now;
	watch->tracer = core->tracer;
	return 0;
}

uint64_t stopwatch_elapsed(const struct stopwatch *watch)
{
	return watch->core->now - watch->start;
}

uint64_t stopwatch_share(const struct stopwatch *watch, const struct runner *runner)
{
	if (runner->core != watch->core)
		return 0;
	return runner->time -
	       (runner->index < watch->times.count ? watch->times.items[runner->index] : 0);
}

static void insert_share(struct episode *episode, struct share share)
{
	size_t at = episode->share_count;

	for (; at && episode->shares[at - 1].time < share.time; at--)
		if (at < EPISODE_SHARES_MAX)
			episode->shares[at] = episode->shares[at - 1];
	if (at < EPISODE_SHARES_MAX)
		episode->shares[at] = share;
	episode->share_count += episode->share_count < EPISODE_SHARES_MAX;
}

struct episode stopwatch_episode(const struct stopwatch *watch)
{
	const struct schedule *schedule = watch->core->schedule;
	struct episode episode = { .start = watch->start,
				   .duration = stopwatch_elapsed(watch),
				   .tracer = watch->core->tracer - watch->tracer };

	for (size_t i = 0; i < schedule->runners.count; i++) {
		const struct runner *runner = schedule->runners.items[i];
		const struct share share = { runner, stopwatch_share(watch, runner) };

		if (share.time)
			insert_share(&episode, share);
	}
	return episode;
}

static bool is_new_maximum(const struct distribution *values, uint64_t value)
{
	return !values->exact.count || value > values->exact.longest;
}

int stopwatch_stop(struct stopwatch *watch, struct measure_with_worst *measure)
{
	if (!watch->core)
		return 0;

	uint64_t elapsed = stopwatch_elapsed(watch);

	if (is_new_maximum(&measure->values, elapsed))
		measure->worst = stopwatch_episode(watch);
	watch->core = NULL;
	return distribution_add(&measure->values, elapsed);
}

static int add_period(struct timing *timing, uint64_t period)
{
	uint64_t jitter = MAX(period, timing->last_period) - MIN(period, timing->last_period);

	timing->last_period = period;
	if (is_new_maximum(&timing->period, period))
		timing->longest_period_start = timing->last_start;

	int err = distribution_add(&timing->period, period);

	if (err || timing->in_a_row < 2)
		return err;
	if (is_new_maximum(&timing->jitter, jitter))
		timing->worst_jitter_start = timing->last_start;
	return distribution_add(&timing->jitter, jitter);
}

int timing_activate(struct timing *timing, struct stopwatch *watch,
		    const struct schedule_core *core)
{
	if (timing->last_core != core || timing->last_cuts != core->cuts)
		timing->in_a_row = 0;

	int err = timing->in_a_row ? add_period(timing, core->now - timing->last_start) : 0;

	timing->in_a_row++;
	timing->last_start = core->now;
	timing->last_core = core;
	timing->last_cuts = core->cuts;
	return err ? err : stopwatch_start(watch, core);
}

void timing_abandon(struct timing *timing, struct stopwatch *watch)
{
	if (watch->core && stopwatch_elapsed(watch) > timing->unfinished.duration) {
		timing->unfinished = stopwatch_episode(watch);
		timing->unfinished.is_cut = true;
	}
	watch->core = NULL;
}

void timing_free(struct timing *timing)
{
	distribution_free(&timing->period);
	distribution_free(&timing->jitter);
	distribution_free(&timing->latency.values);
	distribution_free(&timing->response.values);
}
