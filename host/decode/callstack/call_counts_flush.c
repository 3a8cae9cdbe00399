/*
 * Turns the tree of calls into stack frames. Nodes go out in the order of their first calls, as in
 * the slow path, so a caller's frame may be opened again for a callee that came late.
 */
#include "decode/callstack/call_tree.h"

/* Closes frames from `*top` down to that of `node`. Each stands for all its node's calls. */
static inline int close_down_to(struct core *core, struct call_node **top,
				const struct call_node *node)
{
	int err = 0;

	for (; !err && *top != node; *top = (*top)->caller) {
		err = stacks_close(core->current, false, &(*top)->durations);
		(*top)->durations.count = 0;
		(*top)->has_frame = false;
	}
	return err;
}

/* Opens a frame for `node` on top of its callers'. Recurses CALL_NODE_DEPTH_MAX deep at most. */
static int open_frame(struct core *core, struct call_node **top, struct call_node *node)
{
	int err = node->caller->has_frame ? close_down_to(core, top, node->caller) :
					    open_frame(core, top, node->caller);

	if (unlikely(err))
		return err;
	*top = node;
	node->has_frame = true;
	return node->call ? stacks_enter_many(core, node->call, node->durations.count) :
			    stacks_assume(core, node->function);
}

/* Opens a lasting frame for each call that is still running, down to `node`. */
static int enter_running(struct call_counts *counts, const struct call_node *node)
{
	if (!node->caller)
		return 0;

	const struct frame_state state = { node->instance,
					   node->branch.kind == TRANSFER_CALL ? FRAME_CALLED :
										FRAME_TAIL_CALLED,
					   node->branch.from, counts->spent - node->entered_at };
	int err = enter_running(counts, node->caller);

	return err ? err : thread_stack_enter(counts->stack, node->call, 1, node->function, state);
}

int call_counts_flush(struct call_counts *counts)
{
	struct call_tree *tree = counts->tree;
	struct call_node *running = counts->running, *base = tree->nodes, *top = base;
	struct core *core = counts->stack->core;
	int err = 0;

	counts->running = NULL;
	charge_node(tree, running, counts->spent);
	stacks_spend(core, base->self);
	base->has_frame = true;
	for (struct call_node *node = base + 1; node < base + tree->node_count; node++) {
		tree->node_slots[node->slot] = 0;
		if (likely(!err))
			err = open_frame(core, &top, node);
		stacks_spend(core, node->self);
	}
	if (!err)
		err = close_down_to(core, &top, base);
	return err ? err : enter_running(counts, running);
}
