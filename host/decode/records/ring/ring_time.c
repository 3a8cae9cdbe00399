#include "decode/records/ring/ring_time.h"

/*
 * A stage whose clock reads less than the last one's did is a new boot, which goes on the timeline
 * after the last, and starts with its own uptime.
 */
bool ring_time_start(struct ring *ring, const struct ring_line *line, struct untraced *untraced)
{
	struct board_clock *clock = ring->clock;
	struct core *core = ring->replay.core;
	uint64_t ticks = ring_line_time(line), before = core->now;
	bool begins_stage = clock->state != CLOCK_IN_STAGE;
	bool begins_boot = begins_stage && (clock->state == CLOCK_UNSEEN || ticks < clock->ticks);

	if (begins_boot) {
		clock->ticks = 0;
		clock->ns = MAX(clock->ns, core->now);
	}

	double ns = (double)clock->ns +
		    (double)(int64_t)(ticks - clock->ticks) * ns_per_tick_of(line->fields) -
		    (double)core->now + 0.5;

	stacks_skip(core, take_whole(&ns));
	if (!begins_stage)
		return false;
	*clock = (struct board_clock){ CLOCK_IN_STAGE, ticks, core->now };
	*untraced = (struct untraced){ core->now - before, begins_boot };
	return true;
}

void ring_time_end_stage(struct ring *ring)
{
	struct board_clock *clock = ring->clock;

	if (clock->state != CLOCK_AFTER_STAGE || ring->ticks > clock->ticks)
		*clock = (struct board_clock){ CLOCK_AFTER_STAGE, ring->ticks,
					       ring->replay.core->now };
}
