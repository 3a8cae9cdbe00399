/*
 * The fast path for sinks that need only totals, in code that has no inlined frames. There a range
 * that stays in its function costs only a check of its addresses. Calls and returns move through a
 * tree of the call paths taken since the last flush, which is small enough for the host's cache
 * however large the program is. Flushing turns each path into one frame for all its calls.
 */
#pragma once

#include "decode/callstack/thread_stack.h"

/* One core's counting. The "base frame" is the top one when counting started. */
struct call_counts {
	struct thread_stack *stack;
	struct call_tree *tree;    /* made at the first start */
	struct call_node *running; /* NULL while not counting */
	uint64_t spent;            /* the cost so far */
	uint64_t ranges;           /* how many have been counted */
};

void call_counts_free(struct call_counts *counts);

static inline bool call_counts_active(const struct call_counts *counts)
{
	return counts->running;
}

/* Starts counting, if the stack allows it, after a block with a span went through the slow path. */
int call_counts_start(struct call_counts *counts);
/*
 * While active: counts ranges, of which the first follows the stack's `transfer`. Leaves `*range`
 * at `end`, or at one that needs the slow path.
 */
int call_counts_run(struct call_counts *counts, const struct address_map *images,
		    const struct instruction_range **range, const struct instruction_range *end);
/* Stops counting, which must be active, and brings the stack up to date. */
int call_counts_flush(struct call_counts *counts);
