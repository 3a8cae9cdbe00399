/* Turns edge counts into stack frames. */
#include "decode/callstack/edge_graph.h"

/* The sums of one real frame, in the order in which their instances were first reached. */
struct sum_list {
	struct instance_sum *by_id, *first, *last;
};

static struct instance_sum *sum_for(struct sum_list *list, const struct instance *instance)
{
	struct instance_sum *sum = &list->by_id[instance->id];

	if (!sum->instance) {
		*sum = (struct instance_sum){ .instance = instance };
		*(list->first ? &list->last->next : &list->first) = sum;
		list->last = sum;
	}
	return sum;
}

/* Moves an edge's counts into the sums of the instances in its block. */
static void sum_edge(struct sum_list *list, struct edge *edge, bool in_cycles)
{
	const struct block *block = edge->key.to;
	uint64_t left = edge->cycles;

	for (uint32_t i = 0; i < block->subrange_count; i++) {
		const struct subrange *subrange = &block->subranges[i];
		struct instance_sum *sum = sum_for(list, subrange->instance);

		sum->cost += in_cycles ? block_share(block, subrange, edge->cycles, &left) :
					 edge->count * subrange->count;
		if (subrange_is_call(subrange, edge->before))
			sum->calls += edge->count;
	}
	edge->count = edge->cycles = 0;
}

/* Moves within the top real frame, counting no call. */
static int go_to(struct thread_stack *stack, const struct instance *instance)
{
	return instance == stack->instance ? 0 : thread_stack_move_inline(stack, instance, 0);
}

static int flush_sum(struct thread_stack *stack, const struct instance_sum *sum)
{
	int err = sum->calls ? thread_stack_move_inline(stack, sum->instance, sum->calls) :
			       go_to(stack, sum->instance);

	thread_stack_spend(stack, sum->cost);
	return err;
}

static int flush_sums(struct thread_stack *stack, struct sum_list *list)
{
	int err = 0;

	for (struct instance_sum *sum = list->first; sum; sum = sum->next) {
		if (likely(!err))
			err = flush_sum(stack, sum);
		sum->instance = NULL;
	}
	list->first = NULL;
	return err;
}

static int enter_path(struct thread_stack *stack, const struct call_path *path, uint64_t calls,
		      uint64_t earlier_cost)
{
	const struct call_path_key *key = &path->key;
	const struct frame_state state = { path->instance,
					   key->return_address ? FRAME_CALLED : FRAME_TAIL_CALLED,
					   key->return_address, earlier_cost };
	int err = go_to(stack, key->site);

	return err ? err : thread_stack_enter(stack, key->call, calls, key->function, state);
}

static int flush_path(struct edge_counts *counts, struct call_path *path, struct edge *entry);

/* Makes one frame for the calls that have returned, with the cost of any that has not. */
static int flush_calls(struct edge_counts *counts, struct edge *call)
{
	struct call_path *callee = call->to_path;
	int err = enter_path(counts->stack, callee, callee->durations.count, 0);
	size_t depth = thread_stack_depth(counts->stack) - 1;

	if (!err)
		err = flush_path(counts, callee, call);
	if (!err)
		err = thread_stack_close_many(counts->stack, depth, &callee->durations);
	callee->durations = (struct durations){ 0 };
	return err;
}

/* The path's frame is the top real one. Recurses CALL_PATH_DEPTH_MAX deep at most. */
static int flush_path(struct edge_counts *counts, struct call_path *path, struct edge *entry)
{
	struct thread_stack *stack = counts->stack;
	struct sum_list list = { .by_id = counts->graph->sums.items };
	bool in_cycles = !stack->counts_instructions;
	uint64_t unlisted = path->spent;
	int err = 0;

	if (entry)
		sum_edge(&list, entry, in_cycles);
	for (struct edge *edge = path->first_listed; !err && edge; edge = edge->next_listed) {
		if (edge->kind != EDGE_CALLS) {
			unlisted -= in_cycles ? edge->cycles : edge->count * edge->instructions;
			sum_edge(&list, edge, in_cycles);
			continue;
		}
		err = flush_sums(stack, &list);
		if (!err)
			err = flush_calls(counts, edge);
	}
	if (!err && unlisted)
		sum_for(&list, instance_outermost(stack->instance))->cost += unlisted;
	path->first_listed = NULL;
	path->spent = 0;
	return err ? err : flush_sums(stack, &list);
}

/* Flushes all that was counted, and then opens a frame for each running call, down to `path`. */
static int flush_and_enter(struct edge_counts *counts, struct call_path *path)
{
	if (!path->key.caller)
		return flush_path(counts, path, NULL);

	int err = flush_and_enter(counts, path->key.caller);

	return err ? err : enter_path(counts->stack, path, 1, counts->spent - path->entered_at);
}

/* Kept out of edge_counts_flush(), so that with nothing to flush it saves no registers. */
__attribute__((noinline)) static int flush_up_to(struct edge_counts *counts,
						 const struct edge *last)
{
	if (!array_reserve(&counts->graph->sums,
			   (size_t)counts->stack->blocks->last_instance_id + 1))
		return counts_no_memory(counts);
	charge_path(counts, last->to_path, counts->spent);

	int err = flush_and_enter(counts, last->to_path);

	return err ? err : go_to(counts->stack, block_last_instance(last->key.to));
}

int edge_counts_flush(struct edge_counts *counts)
{
	const struct edge *last = counts->last;

	counts->last = NULL;
	/* Nothing has been counted if the last edge is still the start edge. */
	return last && last->key.from ? flush_up_to(counts, last) : 0;
}
