/* The flame graph: the cost of each distinct call stack, as a picture or as folded stacks. */
#pragma once

#include <stdio.h>

#include "base/hash.h"
#include "model/stacks.h"

/* Past either limit, a call's cost goes to the deepest caller that has a node. */
#define STACK_NODES_MAX  200000
#define STACK_LEVELS_MAX 500

#define STACK_CACHE_BITS 15

struct stack_key {
	struct stack_node *parent;
	const struct function *function;
};

/* A function under its callers or, with no function, a task, an interrupt or a stage. */
struct stack_node {
	struct stack_key key;
	uint64_t self, calls;
	unsigned int level;
	bool used; /* it or a descendant may have a cost */
	/* In the order of their first calls. */
	struct stack_node *first_child, *last_child, *next_sibling;

	/* Set by stack_tree_finish(), in the unit of cost or else in calls. */
	uint64_t own_weight, weight;

	const struct function *identified_as; /* what a crash showed this unknown frame to be */

	enum track_kind track_kind;
	uint64_t track_key;
	const struct program *stage; /* that a task or an interrupt ran in, or NULL */
	char *track_name;
	UT_hash_handle hh;
};

/*
 * The caller sets `events`, and zeroes the rest. Text records need the pipeline's `nests_records`.
 */
struct stack_tree {
	const struct events *events;
	struct stack_node root;
	bool cut_short; /* a limit was reached */

	FRAME_DATA(struct stack_node *) frame_nodes;
	struct stack_node *index;
	struct stack_node *cache[1 << STACK_CACHE_BITS];
	ARRAY(struct stack_node *) tracks, stages;
	const struct program *first_stage; /* while it is the only one */
};

struct event_sink stack_tree_sink(struct stack_tree *tree);
/* Computes the weights. Fails if they are all zero. */
int stack_tree_finish(struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

/* A function's name, or a track's in brackets. */
static inline const char *stack_node_name(const struct stack_node *node)
{
	return node->key.function ? node->key.function->name : node->track_name;
}

/* One SVG file that needs nothing else. In a browser it zooms and searches. */
void flame_write_svg(FILE *file, const struct stack_tree *tree, const char *title);
/* A line "main;boot;delay 1200" for each stack. Returns 0 or ERR_MEMORY. */
int flame_write_folded(FILE *file, const struct stack_tree *tree);
