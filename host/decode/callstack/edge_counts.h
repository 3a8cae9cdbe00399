/*
 * The fast path for views of totals. A thread's steps from block to block are only counted, so
 * that a loop and the calls in it cost a compare and an add for each range. At anything unusual
 * the follower settles the counts: it visits each function and inlined copy once, for all its laps.
 */
#pragma once

#include "decode/callstack/blocks.h"
#include "decode/callstack/transfer.h"
#include "model/stacks.h"

/* How many calls deep counting goes, from the frame in which it began. */
#define LAP_DEPTH_MAX 24

/* A real function, as reached by one chain of calls from the frame in which counting began. */
struct activation {
	struct activation_key {
		const struct core *core;
		struct activation *caller; /* NULL in that frame itself, as are the next two */
		const struct call *call;   /* NULL for the split-off part of a function too */
		const struct position *site;
		struct function *function;
		uint64_t return_address; /* 0 after a tail call */
	} key;
	const struct position *start;
	unsigned int depth;

	/* Since the last settling. Its steps and calls are in the order of their first laps. */
	struct step *first_counted, *last_counted;
	struct durations durations;
	uint64_t entered_at;
	uint64_t spent; /* in its own code, but for the steps that enter it */
	UT_hash_handle hh;
};

enum step_kind {
	STEP_STAYS,
	STEP_CALLS,
	STEP_RETURNS,
	/* An indirect jump in the first frame, unless it goes to where that happens to return. */
	STEP_MAY_RETURN,
};

/* One way into a block. */
struct step {
	uint64_t start, end;  /* of `to` */
	struct step *next[2]; /* what followed last time, by whether the branch was taken */
	/*
	 * A step is listed for settling when `times` leaves 0. One with no call and no inlined code
	 * starts at 1: its activation's `spent` says all that there is to say.
	 */
	uint64_t times, cycles;
	enum step_kind kind;
	uint32_t instructions;
	struct step *next_counted;
	/* Calls from here by the plain path, and `beginnings` at the first of them. */
	uint32_t calls_followed, counting_since;

	struct step_key {
		struct activation *left;
		const struct block *from; /* NULL where counting begins */
		struct block *to;
		uint32_t taken;
		enum transfer_kind transfer;
	} key;
	struct activation *entered;
	const struct position *before; /* in `entered` */
	UT_hash_handle hh;
};

/* All that the cores have learnt. Starts zeroed. */
struct lap_table {
	struct activation *activations;
	struct step *steps;
};

/* One core's count. */
struct laps {
	struct lap_table *table; /* NULL if every frame is needed */
	struct step *last;       /* NULL while not counting */
	bool taken;
	uint64_t spent, spent_at_crossing;
	uint64_t first_return_address;
	uint32_t beginnings; /* how often counting has begun; it wraps */
};

/* Every core must have settled, and the blocks must forget their steps. */
void lap_table_clear(struct lap_table *table);

/* The table's own copy of `wanted`, or NULL if memory ran out. */
struct activation *lap_table_activation(struct lap_table *table, const struct activation *wanted);
struct step *lap_table_known_step(const struct lap_table *table, const struct step_key *key);
struct step *lap_table_add_step(struct lap_table *table, const struct step *wanted);

static inline void laps_charge(struct laps *laps, struct activation *running, uint64_t spent)
{
	running->spent += spent - laps->spent_at_crossing;
	laps->spent_at_crossing = spent;
}

/* False if the step cannot be counted this time. */
static inline bool laps_cross(struct laps *laps, const struct step *step, uint64_t spent,
			      uint64_t cost)
{
	laps_charge(laps, step->key.left, spent);
	if (step->kind == STEP_CALLS) {
		step->entered->entered_at = spent;
		laps->spent_at_crossing += cost;
		return true;
	}
	for (struct activation *left = step->key.left; left != step->entered;
	     left = left->key.caller)
		durations_add(&left->durations, spent - left->entered_at);
	return step->kind == STEP_RETURNS || step->start != laps->first_return_address;
}

static inline void laps_list_as_counted(struct step *step)
{
	struct activation *owner = step->kind == STEP_CALLS ? step->key.left : step->entered;

	*(owner->first_counted ? &owner->last_counted->next_counted : &owner->first_counted) = step;
	owner->last_counted = step;
	step->next_counted = NULL;
}

/* Counts ranges for as long as each is the step that it was last time. Returns the first other. */
static inline __attribute__((always_inline)) const struct instruction_range *
laps_count(struct laps *laps, const struct instruction_range *range,
	   const struct instruction_range *end, bool in_cycles)
{
	struct step *last = laps->last;
	uint64_t spent = laps->spent;
	size_t taken = laps->taken;

	for (; range < end; range++) {
		struct step *step = last->next[taken];

		if (unlikely(step->start != range->start || step->end != range->end))
			break;

		uint64_t cost = in_cycles ? range->cycles : step->instructions;

		if (unlikely(step->kind != STEP_STAYS) && !laps_cross(laps, step, spent, cost))
			break;
		if (unlikely(!step->times++))
			laps_list_as_counted(step);
		if (in_cycles)
			step->cycles += cost;
		spent += cost;
		taken = range->taken;
		last = step;
	}
	laps->last = last;
	laps->spent = spent;
	laps->taken = taken;
	return range;
}
