#include "view/flame/flame.h"

#include <stdio.h>

#include "view/amount.h"

/*
 * A later crash may identify an unknown stack frame. So its costs are collected under this
 * placeholder, and moved to the right function when the frame ends.
 */
static const struct function pending = { .name = UNKNOWN_FUNCTION };

static void append_child(struct stack_node *parent, struct stack_node *child)
{
	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
	parent->last_child = child;
	child->key.parent = parent;
	child->level = parent->level + 1;
}

static int name_track(struct stack_node *node, const struct track *track)
{
	const char *kind = track->kind == TRACK_TASK ? "task " : "interrupt ";
	char name[256];

	snprintf(name, sizeof(name), "[%s%.240s]",
		 strncmp(track->name, kind, strlen(kind)) ? kind : "", track->name);
	if (node->track_name && !strcmp(node->track_name, name))
		return 0;
	free(node->track_name);
	node->track_name = strdup(name);
	return node->track_name ? 0 : ERR_MEMORY;
}

/* Until a second stage starts, tracks have none. Then those so far turn out to be the first's. */
static const struct program *stage_key(struct stack_tree *tree)
{
	const struct events *events = tree->events;

	if (!events->catalog->has_stages) {
		tree->first_stage = events->stage;
		return NULL;
	}
	for (size_t i = 0; tree->first_stage && i < tree->tracks.count; i++)
		tree->tracks.items[i]->stage = tree->first_stage;
	tree->first_stage = NULL;
	return events->stage;
}

/* The same task or interrupt on several cores, or in several captures, has one node. */
static struct stack_node *node_of_track(struct stack_tree *tree, const struct track *track)
{
	static const struct track main = { .kind = TRACK_TASK, .key = TASK_MAIN, .name = "main" };
	const struct program *stage = stage_key(tree);
	struct stack_node *node;

	if (track_is_detached(track))
		track = &main;
	for (size_t i = 0; i < tree->tracks.count; i++) {
		node = tree->tracks.items[i];
		if (node->track_key != track->key || node->track_kind != track->kind ||
		    node->stage != stage)
			continue;
		/* A task may get its name late. */
		return track->key != TASK_MAIN && track->kind == TRACK_TASK &&
				       name_track(node, track) ?
			       NULL :
			       node;
	}
	if (!(node = array_push_new(&tree->tracks)))
		return NULL;
	node->track_kind = track->kind;
	node->track_key = track->key;
	node->stage = stage;
	return name_track(node, track) ? NULL : node;
}

static struct stack_node *find_or_add(struct stack_tree *tree, struct stack_key key)
{
	struct stack_node *node;

	HASH_FIND(hh, tree->index, &key, sizeof(key), node);
	if (node)
		return node;
	if (HASH_COUNT(tree->index) == STACK_NODES_MAX || key.parent->level == STACK_LEVELS_MAX) {
		tree->cut_short = true;
		return key.parent;
	}
	if ((node = HASH_ADD_NEW(tree->index, key, &key, sizeof(key))))
		append_child(key.parent, node);
	return node;
}

static inline struct stack_node **cache_slot(struct stack_tree *tree, struct stack_key key)
{
	uint64_t mixed =
		((uintptr_t)key.parent + key.function->id * 0x10001ull) * 0x9e3779b97f4a7c15;

	return &tree->cache[mixed >> (64 - STACK_CACHE_BITS)];
}

static inline struct stack_node *cached(struct stack_tree *tree, struct stack_key key)
{
	struct stack_node *node = *cache_slot(tree, key);

	return node && node->key.parent == key.parent && node->key.function == key.function ? node :
											      NULL;
}

/* Kept out of on_enter(), so that the usual case there saves no registers. */
__attribute__((noinline)) static int enter_slow_path(struct stack_tree *tree,
						     const struct stack_frame *frame)
{
	if (!frame_data_reserve(&tree->frame_nodes, frame))
		return ERR_MEMORY;

	struct stack_node **slot = frame_data(&tree->frame_nodes, frame);
	const struct stack_key key = { frame->depth ? slot[-1] : node_of_track(tree, frame->track),
				       frame_is_unknown(frame) ? &pending : frame->function };
	struct stack_node *node = key.parent ? find_or_add(tree, key) : NULL;

	if (!node)
		return ERR_MEMORY;
	*slot = *cache_slot(tree, key) = node;
	node->calls += frame->calls;
	return 0;
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct stack_tree *tree = ctx;

	if (unlikely(!frame->depth ||
		     frame->depth >= tree->frame_nodes.items[frame->track->id].capacity))
		return enter_slow_path(tree, frame);

	struct stack_node **slot = frame_data(&tree->frame_nodes, frame);

	*slot = cached(tree, (struct stack_key){ slot[-1], frame->function });
	if (unlikely(!*slot))
		return enter_slow_path(tree, frame);
	(*slot)->calls += frame->calls;
	return 0;
}

/* Moves the costs of the subtree `from` to `key`. Recurses STACK_LEVELS_MAX deep at most. */
static int move_costs(struct stack_tree *tree, struct stack_node *from, struct stack_key key)
{
	struct stack_node *to = find_or_add(tree, key);
	int err = 0;

	if (!to)
		return ERR_MEMORY;
	to->self += from->self;
	to->calls += from->calls;
	to->used = true;
	from->self = from->calls = 0;
	from->used = false;
	for (struct stack_node *child = from->first_child; !err && child;
	     child = child->next_sibling)
		if (child->used)
			err = move_costs(tree, child,
					 (struct stack_key){ to, child->key.function });
	return err;
}

__attribute__((noinline)) static int leave_slow_path(struct stack_tree *tree,
						     const struct stack_frame *frame)
{
	struct stack_node *node = *frame_data(&tree->frame_nodes, frame);
	struct stack_key key = { node->key.parent, frame->function };

	if (!frame->depth && !node_of_track(tree, frame->track))
		return ERR_MEMORY;
	if (node->key.function != &pending || !frame_is_unknown(frame))
		return 0;
	if (node->identified_as)
		key.function = node->identified_as;
	node->identified_as = NULL;
	return move_costs(tree, node, key);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct stack_tree *tree = ctx;
	struct stack_node *node = *frame_data(&tree->frame_nodes, frame);

	node->self += frame->self;
	node->used = true;
	return likely(frame->depth && node->key.function != &pending) ?
		       0 :
		       leave_slow_path(tree, frame);
}

static int on_point(void *ctx, const struct point *point)
{
	struct stack_tree *tree = ctx;
	const struct stack_frame *frame =
		point->kind == POINT_CRASH ? crash_unknown_frame(point) : NULL;

	if (frame)
		(*frame_data(&tree->frame_nodes, frame))->identified_as =
			point->crash.unknown_function;
	return 0;
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	const struct stack_tree *tree = ctx;

	(void)call, (void)count, (void)record;
	return tree->events->unit ? 0 : fail_without_order(tree->events, "a flame graph");
}

struct event_sink stack_tree_sink(struct stack_tree *tree)
{
	return (struct event_sink){ .ctx = tree,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .point = on_point,
				    .totals_only = true };
}

/* Recurses STACK_LEVELS_MAX deep at most. */
static void compute_weights(struct stack_node *node, enum cost_unit unit)
{
	node->weight = node->own_weight = unit ? node->self : node->calls;
	for (struct stack_node *child = node->first_child; child; child = child->next_sibling) {
		compute_weights(child, unit);
		node->weight += child->weight;
	}
}

/* Tasks come first, then interrupts. A lone task needs no node: its functions go to `parent`. */
static void gather_tracks(struct stack_tree *tree, struct stack_node *parent)
{
	size_t tasks = 0;

	for (size_t i = 0; i < tree->tracks.count; i++)
		tasks += tree->tracks.items[i]->track_kind == TRACK_TASK &&
			 tree->tracks.items[i]->stage == parent->stage;
	for (enum track_kind kind = TRACK_TASK; kind <= TRACK_INTERRUPT; kind++) {
		for (size_t i = 0; i < tree->tracks.count; i++) {
			struct stack_node *track = tree->tracks.items[i];

			if (track->track_kind != kind || track->stage != parent->stage)
				continue;
			if (kind == TRACK_INTERRUPT || tasks > 1) {
				append_child(parent, track);
				continue;
			}
			parent->first_child = track->first_child;
			parent->last_child = track->last_child;
		}
	}
}

/* Each stage gets a node, in the order of their first calls. */
static int gather_stages(struct stack_tree *tree)
{
	stage_key(tree);
	gather_tracks(tree, &tree->root);
	for (size_t i = 0; i < tree->tracks.count; i++) {
		const struct program *stage = tree->tracks.items[i]->stage;
		bool is_new = stage != NULL;

		for (size_t k = 0; k < tree->stages.count; k++)
			is_new &= tree->stages.items[k]->stage != stage;
		if (!is_new)
			continue;

		struct stack_node *node = array_push_new(&tree->stages);

		if (!node || asprintf(&node->track_name, "[stage %s]", stage->name) < 0)
			return ERR_MEMORY;
		node->stage = stage;
		append_child(&tree->root, node);
		gather_tracks(tree, node);
	}
	return 0;
}

int stack_tree_finish(struct stack_tree *tree)
{
	const struct events *events = tree->events;

	if (gather_stages(tree))
		return diag_no_memory(events->diag);
	compute_weights(&tree->root, events->unit);
	if (!tree->root.weight)
		return diag_fail(events->diag, ERR_EMPTY, "%s: no %s to draw%s", events->capture,
				 cost_quantity_name(events->unit),
				 events->unit == UNIT_CYCLES || events->unit == UNIT_TICKS ?
					 "; try --cost instructions" :
					 "");
	if (tree->cut_short)
		diag_note(
			events->diag,
			"%s: has stacks over %d deep, or over %d different ones; the cost of the rest is shown in their callers",
			events->capture, STACK_LEVELS_MAX, STACK_NODES_MAX);
	return 0;
}

void stack_tree_free(struct stack_tree *tree)
{
	HASH_RELEASE(tree->index, free);
	frame_data_free(&tree->frame_nodes);
	for (size_t i = 0; i < tree->tracks.count; i++) {
		free(tree->tracks.items[i]->track_name);
		free(tree->tracks.items[i]);
	}
	free(tree->tracks.items);
	for (size_t i = 0; i < tree->stages.count; i++) {
		free(tree->stages.items[i]->track_name);
		free(tree->stages.items[i]);
	}
	free(tree->stages.items);
}
