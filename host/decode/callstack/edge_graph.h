/* The fast path's data. Only the edge_counts*.c files include this. */
#pragma once

#include "decode/callstack/edge_counts.h"

/* How many calls deep counting goes, from the base frame. */
#define CALL_PATH_DEPTH_MAX 24

/* A real function, as reached from the base frame by one chain of calls. */
struct call_path {
	struct call_path_key {
		const struct thread_stack *stack;
		struct call_path *caller;    /* NULL for the base frame, as are the next two */
		const struct call *call;     /* also NULL for a function's own split-off part */
		const struct instance *site; /* where the caller made the call */
		struct function *function;
		uint64_t return_address; /* 0 after a tail call */
	} key;
	const struct instance *instance; /* of the function itself */
	unsigned int depth;

	/* Since the last flush. */
	struct edge *first_listed, *last_listed; /* in the order in which they were first taken */
	struct durations durations;              /* of the calls that have returned */
	uint64_t entered_at;                     /* the core's `spent` at the latest call */
	uint64_t spent; /* in the function's own code, except for the blocks that calls enter */
	UT_hash_handle hh;
};

enum edge_kind {
	EDGE_STAYS, /* in one function */
	EDGE_CALLS,
	EDGE_RETURNS,
	/* An indirect jump in the base frame. It is a return if it goes to `base_return_address`.
	 */
	EDGE_MAY_RETURN,
};

/* One way from a block to the next, on one call path. */
struct edge {
	uint64_t start, end; /* of `key.to` */
	struct edge
		*next[2]; /* the edge that followed last time, by whether the branch was taken */
	/*
	 * An edge is listed for flushing when `count` rises from 0. If it makes no call and its
	 * block has no inlined code, its call path's `spent` is enough: it starts at 1, and is
	 * never listed.
	 */
	uint64_t count, cycles;
	enum edge_kind kind;
	uint32_t instructions;
	struct edge *next_listed;
	/* Calls from `key.to` that took the slow path, and the core's `starts` at the first. */
	uint32_t slow_calls, slow_calls_since;

	struct edge_key {
		struct call_path *from_path;
		const struct block *from; /* NULL in a start edge, which only leads to others */
		struct block *to;
		uint32_t taken;
		enum transfer_kind transfer;
	} key;
	struct call_path *to_path;
	const struct instance
		*before; /* the innermost one open in `to_path` when `key.to` begins */
	UT_hash_handle hh;
};

/* The edges into a block that were looked up last. They save searching the hash table. */
struct recent_edges {
	struct edge *start, *other;
};

/* What a flush has summed for one instance, and has yet to put on the stack. */
struct instance_sum {
	const struct instance *instance; /* NULL while not in a list */
	uint64_t cost, calls;
	struct instance_sum *next;
};

struct edge_graph {
	struct call_path *paths;
	struct edge *edges;
	ARRAY(struct recent_edges) recent; /* by block ID */
	ARRAY(struct instance_sum) sums;   /* by instance ID */
};

/* Gives the running call path the cost up to `spent`. */
static inline void charge_path(struct edge_counts *counts, struct call_path *running,
			       uint64_t spent)
{
	running->spent += spent - counts->charged;
	counts->charged = spent;
}

static inline int counts_no_memory(const struct edge_counts *counts)
{
	return diag_no_memory(counts->stack->blocks->catalog->diag);
}
