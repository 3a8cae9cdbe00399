/* The fast path's inner loop, and the lifetime of its graph. */
#include "decode/callstack/edge_graph.h"

/* Each call path has its own edges, so their number is not bounded by the size of the code. */
#define EDGES_MAX SMALLER_IF_FUZZING(65536, 64)

struct edge_graph *edge_graph_new(void)
{
	return calloc(1, sizeof(struct edge_graph));
}

void edge_graph_free(struct edge_graph *graph)
{
	if (graph)
		edge_graph_clear(graph);
	free(graph);
}

bool edge_graph_is_full(const struct edge_graph *graph)
{
	return HASH_COUNT(graph->edges) > EDGES_MAX;
}

void edge_graph_clear(struct edge_graph *graph)
{
	HASH_RELEASE(graph->edges, free);
	HASH_RELEASE(graph->paths, free);
	free(graph->recent.items);
	free(graph->sums.items);
	*graph = (struct edge_graph){ 0 };
}

/* Accounts for a call or a return. False if the edge needs the slow path this time. */
static inline bool change_path(struct edge_counts *counts, const struct edge *edge, uint64_t spent,
			       uint64_t cost)
{
	charge_path(counts, edge->key.from_path, spent);
	if (edge->kind == EDGE_CALLS) {
		edge->to_path->entered_at = spent;
		counts->charged += cost;
		return true;
	}
	for (struct call_path *path = edge->key.from_path; path != edge->to_path;
	     path = path->key.caller)
		durations_add(&path->durations, spent - path->entered_at);
	return edge->kind == EDGE_RETURNS || edge->start != counts->base_return_address;
}

static inline void list_edge(struct edge *edge)
{
	struct call_path *owner = edge->kind == EDGE_CALLS ? edge->key.from_path : edge->to_path;

	*(owner->first_listed ? &owner->last_listed->next_listed : &owner->first_listed) = edge;
	owner->last_listed = edge;
	edge->next_listed = NULL;
}

/* Compiled once for each value of `in_cycles`. */
static inline __attribute__((always_inline)) const struct instruction_range *
count_ranges(struct edge_counts *counts, const struct instruction_range *range,
	     const struct instruction_range *end, bool in_cycles)
{
	struct edge *last = counts->last;
	uint64_t spent = counts->spent;
	size_t taken = counts->stack->transfer.taken;

	for (; range < end; range++) {
		struct edge *edge = last->next[taken];

		if (unlikely(edge->start != range->start || edge->end != range->end))
			break;

		uint64_t cost = in_cycles ? range->cycles : edge->instructions;

		if (unlikely(edge->kind != EDGE_STAYS) && !change_path(counts, edge, spent, cost))
			break;
		if (unlikely(!edge->count++))
			list_edge(edge);
		if (in_cycles)
			edge->cycles += cost;
		spent += cost;
		taken = range->taken;
		last = edge;
	}
	counts->last = last;
	counts->spent = spent;
	return range;
}

const struct instruction_range *edge_counts_run(struct edge_counts *counts,
						const struct instruction_range *range,
						const struct instruction_range *end,
						struct block **last_block)
{
	const struct instruction_range *next = counts->stack->counts_instructions ?
						       count_ranges(counts, range, end, false) :
						       count_ranges(counts, range, end, true);

	counts->ranges += next - range;
	*last_block = counts->last->key.to;
	return next;
}
