/*
 * The fast path for sinks that need only totals, in code with inlined frames. It counts how often
 * each edge from block to block is taken, and leaves the stack alone, so a range in a hot loop
 * costs a compare and an add. Flushing turns the counts into frames: one for all the calls along
 * each call path.
 */
#pragma once

#include "decode/callstack/thread_stack.h"

/* The edges that have been added, of all cores. */
struct edge_graph;

/* NULL if memory ran out. */
struct edge_graph *edge_graph_new(void);
void edge_graph_free(struct edge_graph *graph);
bool edge_graph_is_full(const struct edge_graph *graph);
/* Flush every core first. Needed when the graph is full, and when the blocks are forgotten. */
void edge_graph_clear(struct edge_graph *graph);

/* One core's counting. The "base frame" is the top real frame when counting started. */
struct edge_counts {
	struct edge_graph *graph;
	struct thread_stack *stack;
	uint64_t ranges; /* how many have been counted */

	struct edge *last; /* the edge taken last; NULL while not counting */
	uint64_t spent;    /* the cost so far */
	uint64_t charged;  /* how much of it the call paths have been given */
	uint64_t base_return_address;
	uint32_t starts; /* how often counting has started; it wraps */
};

static inline bool edge_counts_active(const struct edge_counts *counts)
{
	return counts->last;
}

/* Starts counting, if the stack allows it, after a block that went through the slow path. */
int edge_counts_start(struct edge_counts *counts);
/*
 * While active: counts ranges for as long as each follows the edge that was taken last time.
 * Returns the first that does not, and sets `last_block` to the block before it.
 */
const struct instruction_range *edge_counts_run(struct edge_counts *counts,
						const struct instruction_range *range,
						const struct instruction_range *end,
						struct block **last_block);
/*
 * While active: adds the edge along the stack's `transfer` to `block`, for the next run to count.
 * Returns 1 if it did, 0 if the block needs the slow path, or a negative error.
 */
int edge_counts_add(struct edge_counts *counts, struct block *block);
/* Stops counting, if active, and brings the stack up to date. */
int edge_counts_flush(struct edge_counts *counts);
