/* Turns the timestamps of several cores into elapsed time on one axis, across resets. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What all cores share. An epoch lasts until the timestamps go back, as at a second boot. */
struct trace_clock {
	double hz;      /* 0 leaves the time in ticks */
	uint64_t epoch; /* from 1 */
	uint64_t origin,
		origin_position; /* the epoch's first timestamp, and its place on the axis */
	uint64_t furthest_position;
};

struct core_clock {
	uint64_t epoch; /* 0 before the first timestamp */
	uint64_t timestamp;
	uint64_t position; /* in ticks */
};

/* Whether the time since the core's last timestamp is known. */
static inline bool core_clock_continues(const struct core_clock *core, uint64_t timestamp)
{
	return core->epoch && timestamp >= core->timestamp;
}

/* Moves a core to its next timestamp, and returns how far that is along the axis. */
uint64_t trace_clock_advance(struct trace_clock *clock, struct core_clock *core,
			     uint64_t timestamp);
