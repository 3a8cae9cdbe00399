/* Decides which edges can be counted, and adds them to the graph. */
#include "decode/callstack/edge_graph.h"

/*
 * A call gets an edge only once it is hot: this many of the slow path's last HOT_WINDOW blocks.
 * In a large program most call paths are rare. Adding their edges would take longer than the slow
 * path does, and would push the hot edges out of the host's cache.
 */
#define CALLS_UNTIL_HOT SMALLER_IF_FUZZING(32, 2)
#define HOT_WINDOW      1024

/* Leaves room for all the frames that a flush can open. */
#define BASE_DEPTH_MAX (THREAD_DEPTH_MAX - CALL_PATH_DEPTH_MAX * SOURCE_FRAMES_MAX)

/* Matches no range, since none starts after its end. */
static struct edge no_edge = { .start = 2, .end = 1 };

/* The graph's own copy of `wanted`, or NULL if memory ran out. */
static struct call_path *intern_path(struct edge_graph *graph, const struct call_path *wanted)
{
	struct call_path *path;

	HASH_FIND(hh, graph->paths, &wanted->key, sizeof(wanted->key), path);
	if (!path && (path = HASH_ADD_NEW(graph->paths, key, &wanted->key, sizeof(wanted->key)))) {
		path->instance = wanted->instance;
		path->depth = wanted->depth;
	}
	return path;
}

static struct edge *find_edge(const struct edge_graph *graph, const struct edge_key *key)
{
	struct edge *edge;

	HASH_FIND(hh, graph->edges, key, sizeof(*key), edge);
	return edge;
}

static struct edge *new_edge(struct edge_graph *graph, const struct edge *wanted)
{
	const struct block *block = wanted->key.to;
	struct edge *edge = malloc(sizeof(*edge));

	if (!edge)
		return NULL;
	*edge = *wanted;
	edge->start = block->key.start;
	edge->end = block->key.end;
	edge->instructions = block->instructions;
	edge->count = edge->kind != EDGE_CALLS && block->subrange_count == 1 &&
		      !block_first_instance(block)->depth;
	edge->next[0] = edge->next[1] = &no_edge;
	HASH_ADD(hh, graph->edges, key, sizeof(edge->key), edge);
	if (HASH_ADDED(edge))
		return edge;
	free(edge);
	return NULL;
}

/* Kept out of edge_counts_start(), so that the usual case there saves no registers. */
__attribute__((noinline)) static int find_start_edge(struct edge_counts *counts,
						     struct function *function, struct block *block)
{
	struct edge_graph *graph = counts->graph;
	const struct call_path base = { .key = { .stack = counts->stack, .function = function } };
	struct edge wanted = { .key.to = block };

	wanted.key.from_path = wanted.to_path = intern_path(graph, &base);
	if (!wanted.to_path || !array_reserve(&graph->recent, (size_t)block->id + 1))
		return counts_no_memory(counts);
	counts->last = find_edge(graph, &wanted.key);
	if (!counts->last)
		counts->last = new_edge(graph, &wanted);
	graph->recent.items[block->id].start = counts->last;
	return counts->last ? 0 : counts_no_memory(counts);
}

int edge_counts_start(struct edge_counts *counts)
{
	const struct thread_stack *stack = counts->stack;
	const struct edge_graph *graph = counts->graph;
	struct block *block = stack->transfer.from;

	if (stack->transfer.through_veneer || stack->transfer.kind == TRANSFER_RETURN ||
	    thread_stack_depth(stack) >= BASE_DEPTH_MAX)
		return 0;

	struct function *function = thread_stack_real_function(stack);
	struct edge *edge =
		block->id < graph->recent.capacity ? graph->recent.items[block->id].start : NULL;

	counts->starts++;
	counts->base_return_address =
		thread_stack_return_address(stack, thread_stack_returning_depth(stack));
	if (!edge || edge->to_path->key.function != function || edge->to_path->key.stack != stack)
		return find_start_edge(counts, function, block);
	counts->last = edge;
	return 0;
}

/* The first of a chain of tail calls, which all return together. */
static struct call_path *returning_path(struct call_path *path)
{
	while (path->key.caller && !path->key.return_address)
		path = path->key.caller;
	return path;
}

/* The slow path takes cycles of tail calls, and tail calls that return with the base frame. */
static bool may_count_tail_call(struct call_path *from, const struct function *target)
{
	const struct call_path *caller = returning_path(from)->key.caller;

	for (; caller && from != caller; from = from->key.caller)
		if (from->key.function == target)
			return false;
	return caller;
}

/* Notes one more call from the last block. True once such calls should get edges. */
static bool call_is_hot(const struct edge_counts *counts)
{
	struct edge *last = counts->last;

	if (last->slow_calls < CALLS_UNTIL_HOT) {
		if (counts->starts - last->slow_calls_since > HOT_WINDOW) {
			last->slow_calls_since = counts->starts;
			last->slow_calls = 0;
		}
		last->slow_calls++;
	}
	return last->slow_calls == CALLS_UNTIL_HOT && last->to_path->depth < CALL_PATH_DEPTH_MAX;
}

/* Points a calling edge at its callee's call path. */
static int set_callee(struct edge_counts *counts, struct edge *edge, uint64_t return_address)
{
	const struct thread_stack *stack = counts->stack;
	const struct instance *site = edge->before, *target = block_first_instance(edge->key.to);
	struct call_path *caller = edge->key.from_path;
	struct call_path callee = {
		.key = { stack, caller, NULL, site, target->real, return_address },
		.instance = instance_outermost(target),
		.depth = caller->depth + 1,
	};
	int err =
		blocks_find_call(stack->blocks, site->real ? site->function : caller->key.function,
				 stack->transfer.from, edge->key.to, target, &callee.key.call);

	if (err)
		return err;
	if (callee.key.call)
		callee.key.function = callee.key.call->callee;
	edge->before = callee.instance;
	edge->to_path = intern_path(counts->graph, &callee);
	return edge->to_path ? 0 : counts_no_memory(counts);
}

/* Does the work of edge_counts_add() for an edge that can be counted. */
static int link_edge(struct edge_counts *counts, struct block *block, enum edge_kind kind,
		     uint64_t return_address)
{
	struct edge_graph *graph = counts->graph;
	const struct transfer *transfer = &counts->stack->transfer;
	struct call_path *path = counts->last->to_path;
	const struct edge_key key = { path, transfer->from, block, transfer->taken,
				      transfer->kind };

	if (!array_reserve(&graph->recent, (size_t)block->id + 1))
		return counts_no_memory(counts);

	struct edge *edge = graph->recent.items[block->id].other;

	if (!edge || memcmp(&edge->key, &key, sizeof(key)))
		edge = find_edge(graph, &key);
	if (!edge) {
		struct edge wanted = { .kind = kind,
				       .key = key,
				       .to_path = path,
				       .before = block_last_instance(key.from) };
		int err = kind == EDGE_CALLS ? set_callee(counts, &wanted, return_address) : 0;

		if (err)
			return err;
		if (kind == EDGE_RETURNS) {
			wanted.to_path = returning_path(path)->key.caller;
			wanted.before = returning_path(path)->key.site;
		}
		edge = new_edge(graph, &wanted);
		if (!edge)
			return counts_no_memory(counts);
	}
	counts->last->next[key.taken] = graph->recent.items[block->id].other = edge;
	return 1;
}

int edge_counts_add(struct edge_counts *counts, struct block *block)
{
	const struct transfer *transfer = &counts->stack->transfer;
	const struct function *real = block_last_instance(transfer->from)->real;
	const struct function *target = block_first_instance(block)->real;
	struct call_path *path = counts->last->to_path;
	const struct call_path_key *frame = &returning_path(path)->key;
	uint64_t returns_to = frame->caller ? frame->return_address : counts->base_return_address;

	if (!block->in_one_function)
		return 0;
	switch (classify_arrival(transfer, real, returns_to, block)) {
	case ARRIVAL_JUMP:
		if (target == real) {
			bool may_return = !frame->caller && transfer->kind == TRANSFER_INDIRECT;

			return link_edge(counts, block, may_return ? EDGE_MAY_RETURN : EDGE_STAYS,
					 0);
		}
		return may_count_tail_call(path, target) && call_is_hot(counts) ?
			       link_edge(counts, block, EDGE_CALLS, 0) :
			       0;
	case ARRIVAL_CALL:
		return transfer->from->key.end && call_is_hot(counts) ?
			       link_edge(counts, block, EDGE_CALLS, transfer->from->key.end) :
			       0;
	case ARRIVAL_RETURN:
		return frame->caller && frame->site->real == target ?
			       link_edge(counts, block, EDGE_RETURNS, 0) :
			       0;
	default:
		return 0;
	}
}
