/* The data behind call_counts.h. Only the call_counts*.c files include this. */
#pragma once

#include "decode/callstack/call_counts.h"

/* Past either limit a call takes the slow path, and counting starts again in the callee. */
#define CALL_NODES_MAX      SMALLER_IF_FUZZING(1024, 8)
#define CALL_NODE_DEPTH_MAX 128

#define NODE_SLOT_BITS 13
/* When there are this many links they are all forgotten. A quarter of their slots is then in use.
 */
#define LINK_SLOT_BITS SMALLER_IF_FUZZING(16, 4)
#define LINKS_MAX      (1 << (LINK_SLOT_BITS - 2))

/* A transfer from the end of one range to the start of the next. */
struct branch {
	uint64_t from, to;
	enum transfer_kind kind;
};

/* A function, as reached from the base frame by one chain of calls. */
struct call_node {
	struct call_node *caller; /* NULL for the base frame */
	struct branch branch;     /* unless its kind is TRANSFER_CALL, this is a tail call */
	struct address_span span; /* around the function's code that ran last */
	/* A return passes over the frames that made tail calls. */
	struct call_node *returns_to;
	uint64_t return_address;

	uint64_t self;
	uint64_t entered_at;        /* the core's `spent` at the latest call */
	struct durations durations; /* of the calls that have returned */

	struct function *function;
	const struct call *call; /* NULL for a function's own split-off part */
	const struct instance *instance;
	uint16_t depth, slot;
	bool has_frame; /* during a flush */
};

/* Where a branch out of one function leads, whatever the call path. It outlasts flushes. */
struct call_link {
	const struct function *caller;
	const struct address_map *images;
	struct branch branch;
	struct address_span span;
	struct function *function;
	const struct call *call;
	const struct instance *instance;
	bool stays; /* the branch is a jump within the caller */
	uint16_t slot;
};

struct call_tree {
	/* In the order of their first calls. The first is the base frame. */
	struct call_node nodes[CALL_NODES_MAX];
	size_t node_count;
	uint64_t charged; /* how much of the core's `spent` the nodes have been given */
	/*
	 * A direct-mapped cache, in which 0 is none. A call path whose slot was taken gets a second
	 * node, which costs one more frame and changes no total.
	 */
	uint16_t node_slots[1 << NODE_SLOT_BITS];

	/* A hash table with linear probing. The first link is not used: its index marks a free
	 * slot. */
	uint16_t link_slots[1 << LINK_SLOT_BITS];
	struct call_link links[LINKS_MAX + 1];
	size_t last_link;
	uint32_t generation; /* of the blocks that the links were made from */
};

/* Gives the running node the cost up to `spent`. */
static inline void charge_node(struct call_tree *tree, struct call_node *running, uint64_t spent)
{
	running->self += spent - tree->charged;
	tree->charged = spent;
}
