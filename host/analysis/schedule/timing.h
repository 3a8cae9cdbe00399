/* Periods, latencies and response times of something that happens again and again, in true time. */
#pragma once

#include "analysis/schedule/distribution.h"

#define EPISODE_SHARES_MAX 8

struct runner;
struct schedule_core;

/* One stretch of a core's time, and what ran in it. */
struct episode {
	uint64_t start, duration;
	uint64_t tracer; /* the part that was the tracer's own work, whoever ran */
	bool is_cut; /* a gap or the end of the capture came first, so it took at least this long */
	size_t share_count;
	struct share {
		const struct runner *runner;
		uint64_t time;
	} shares[EPISODE_SHARES_MAX]; /* the largest, in order */
};

/* Measures an episode, by remembering every runner's time at its start. Free `times` when done. */
struct stopwatch {
	const struct schedule_core *core; /* NULL while it is stopped */
	uint64_t start, tracer;
	ARRAY(uint64_t) times; /* by the runner's index */
};

/* Returns 0 or ERR_MEMORY. */
int stopwatch_start(struct stopwatch *watch, const struct schedule_core *core);
uint64_t stopwatch_elapsed(const struct stopwatch *watch);
/* How long a runner has run on the stopwatch's core since the start. */
uint64_t stopwatch_share(const struct stopwatch *watch, const struct runner *runner);
struct episode stopwatch_episode(const struct stopwatch *watch);

struct measure_with_worst {
	struct distribution values;
	struct episode worst;
};

/* Adds the elapsed time, if the stopwatch is running, and stops it. Returns 0 or ERR_MEMORY. */
int stopwatch_stop(struct stopwatch *watch, struct measure_with_worst *measure);

/* An activation is a task's work from a wake-up to its next wait, an interrupt, or a span. */
struct timing {
	struct distribution period; /* from the start of one activation to that of the next */
	struct distribution jitter; /* how much a period differs from the one before */
	uint64_t longest_period_start, worst_jitter_start;
	struct measure_with_worst latency, response;
	struct episode unfinished; /* the longest activation whose end was not seen */

	/* The activations in a row with no gap between them, and the last one's start and period.
	 */
	uint64_t in_a_row, last_start, last_period;
	const struct schedule_core *last_core;
	uint64_t last_cuts; /* the core's `cuts` then */
};

/* An activation starts now, and `watch` will time it. Returns 0 or ERR_MEMORY. */
int timing_activate(struct timing *timing, struct stopwatch *watch,
		    const struct schedule_core *core);
/* The end of the activation will not be seen. Nothing happens if the stopwatch is stopped. */
void timing_abandon(struct timing *timing, struct stopwatch *watch);
void timing_free(struct timing *timing);
