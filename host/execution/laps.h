/*
 * The fast path for views of totals. While a thread stays in one real function, its steps from
 * block to block are only counted. The follower then plays each distinct step once, with its
 * count, so a hot loop costs a compare and an add for each range, however much is inlined in it.
 */
#pragma once

#include "execution/blocks.h"

#define LAP_STEPS_MAX 256

/* Starts zeroed. */
struct laps {
	struct step *counted[LAP_STEPS_MAX];
	size_t count;
};

/*
 * Counts ranges for as long as each is a known step from the one before, starting with `*step`.
 * Returns the first range not counted, and leaves in `*step` the one that it would have been.
 */
static inline const struct flow_range *laps_count(struct laps *laps, struct step **step,
						  const struct flow_range *range,
						  const struct flow_range *end)
{
	struct step *next = *step;

	for (; range < end && next->start == range->start && next->end == range->end; range++) {
		if (unlikely(!next->times)) {
			if (laps->count == LAP_STEPS_MAX)
				break;
			laps->counted[laps->count++] = next;
		}
		next->times++;
		next->cycles += range->cycles;
		next = &next->to->steps[range->taken];
	}
	*step = next;
	return range;
}
