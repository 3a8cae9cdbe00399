#include "decode/callstack/trace_clock.h"

#include "base/util.h"

static uint64_t scaled(const struct trace_clock *clock, uint64_t ticks)
{
	return clock->hz ? (uint64_t)MIN((double)ticks * (1e9 / clock->hz), 1e19) : ticks;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + MIN(b, UINT64_MAX - a);
}

/* The first core to reach an epoch starts it after all that came before. The others line up. */
static void join_epoch(struct trace_clock *clock, struct core_clock *core, uint64_t timestamp)
{
	if (core->epoch == clock->epoch) {
		clock->epoch++;
		clock->origin = timestamp;
		clock->origin_position = clock->furthest_position;
	}
	core->epoch = clock->epoch;

	uint64_t since = timestamp - MIN(timestamp, clock->origin);

	core->position = MAX(core->position, add_saturating(clock->origin_position, since));
}

uint64_t trace_clock_advance(struct trace_clock *clock, struct core_clock *core, uint64_t timestamp)
{
	uint64_t before = core->position;

	if (core_clock_continues(core, timestamp))
		core->position = add_saturating(before, timestamp - core->timestamp);
	else
		join_epoch(clock, core, timestamp);
	core->timestamp = timestamp;
	clock->furthest_position = MAX(clock->furthest_position, core->position);
	return scaled(clock, core->position) - scaled(clock, before);
}
