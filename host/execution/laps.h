/*
 * The fast path for views of totals. While a thread stays in one real function, its steps from
 * block to block are only counted, so a hot loop costs a compare and an add for each range. The
 * counts are then added up by position, and the follower visits each position once.
 */
#pragma once

#include "execution/blocks.h"

/* Starts zeroed. It must be emptied before another thread runs the same blocks. */
struct laps {
	struct step *steps;         /* those that have been counted */
	struct position *positions; /* those with a cost or calls that are owed */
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
		if (!next->times++) {
			next->next_counted = laps->steps;
			laps->steps = next;
		}
		next->cycles += range->cycles;
		next = &next->to->steps[range->taken];
	}
	*step = next;
	return range;
}

static inline struct position *laps_owe(struct laps *laps, const struct position *position)
{
	struct position *owed = (struct position *)position;

	if (!owed->is_owed) {
		owed->is_owed = true;
		owed->next_owed = laps->positions;
		laps->positions = owed;
	}
	return owed;
}

/* Adds a block that was come to from `before` `times` times. Without `cycles`, instructions cost 1.
 */
static inline void laps_add(struct laps *laps, const struct position *before,
			    const struct block *block, uint64_t times, const uint64_t *cycles)
{
	uint64_t left = cycles ? *cycles : 0;

	for (uint32_t i = 0; i < block->piece_count; i++) {
		const struct piece *piece = &block->pieces[i];
		const struct position *position = piece->position;
		uint64_t cost =
			cycles ? block_share(block, piece, *cycles, &left) : times * piece->count;

		laps_owe(laps, position)->owed_cost += cost;
		if (position->depth > piece->entered_below) {
			unsigned int open =
				MAX(position_shared(before, position)->depth, piece->entered_below);

			for (; position->depth > open; position = position->parent)
				laps_owe(laps, position)->owed_calls += times;
		}
		before = piece->position;
	}
}

/* Turns the counted steps into what positions are owed. */
static inline void laps_add_steps(struct laps *laps, bool in_cycles)
{
	for (struct step *step = laps->steps; step; step = step->next_counted) {
		laps_add(laps, block_last_position(step->from), step->to, step->times,
			 in_cycles ? &step->cycles : NULL);
		step->times = step->cycles = 0;
	}
	laps->steps = NULL;
}
