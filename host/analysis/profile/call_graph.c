#include "analysis/profile/call_graph.h"

/* How the breadth-first search from the roots reached a node. */
struct visit {
	bool reached;
	uint64_t depth;
	struct graph_edge *via; /* the heaviest edge into it from the level above */
};

static int by_ends(const void *left, const void *right)
{
	const struct graph_edge *a = left, *b = right;

	return a->caller != b->caller ? COMPARE(a->caller, b->caller) :
					COMPARE(a->callee, b->callee);
}

static void add_edge(struct graph_edge *sum, const struct graph_edge *more)
{
	sum->calls += more->calls;
	sum->total += more->total;
	sum->weight += more->weight;
	sum->open_at_crash |= more->open_at_crash;
}

static bool add_nodes(struct call_graph *graph)
{
	const struct profile *profile = graph->profile;

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function_cost *cost = &profile->functions.items[i];
		struct graph_node node = { .function = profile->catalog->functions.items[i],
					   .cost = cost,
					   .weight = profile->unit ? cost->total : cost->calls };

		if (!array_push(&graph->nodes, node))
			return false;
	}
	return true;
}

static bool add_edges(struct call_graph *graph)
{
	const struct profile *profile = graph->profile;

	for (size_t i = 0; i < profile->calls.count; i++) {
		const struct call *call = profile->catalog->calls.items[i];
		const struct call_cost *cost = &profile->calls.items[i];
		struct graph_edge edge = { .caller = &graph->nodes.items[call->caller->id],
					   .callee = &graph->nodes.items[call->callee->id],
					   .calls = cost->count,
					   .total = cost->total,
					   .weight = profile->unit ? cost->total : cost->count,
					   .open_at_crash = cost->open_at_crash };

		if ((cost->count || cost->total) && !array_push(&graph->edges, edge))
			return false;
	}
	array_merge(&graph->edges, by_ends, add_edge);
	for (size_t i = 0; i < graph->edges.count; i++)
		if (!graph->edges.items[i].caller->edge_count++)
			graph->edges.items[i].caller->first_edge = i;
	return true;
}

struct walk {
	struct call_graph *graph;
	struct visit *visits;
	struct graph_node **queue; /* every node reached, nearest first */
	size_t reached, done;
};

static struct visit *visit_of(const struct walk *walk, const struct graph_node *node)
{
	return &walk->visits[node->function->id];
}

static void reach(struct walk *walk, struct graph_node *node, struct graph_edge *via,
		  uint64_t depth)
{
	struct visit *visit = visit_of(walk, node);

	if (!visit->reached) {
		*visit = (struct visit){ true, depth, via };
		walk->queue[walk->reached++] = node;
	} else if (via && visit->via && visit->depth == depth && via->weight > visit->via->weight) {
		visit->via = via;
	}
}

static void search_callees(struct walk *walk)
{
	while (walk->done < walk->reached) {
		const struct graph_node *node = walk->queue[walk->done++];

		for (size_t i = 0; i < node->edge_count; i++) {
			struct graph_edge *edge = &walk->graph->edges.items[node->first_edge + i];

			reach(walk, edge->callee, edge, visit_of(walk, node)->depth + 1);
		}
	}
}

static bool is_same_name(const char *wanted, const char *name)
{
	return name && !strcmp(wanted, name);
}

static void walk_from_roots(struct walk *walk, const char *root)
{
	struct call_graph *graph = walk->graph;

	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct graph_node *node = &graph->nodes.items[i];
		bool is_root = !root ? !node->cost->calls && !node->cost->inlined :
				       function_has_name(node->function, root, is_same_name);

		if (is_root && node->cost->seen)
			reach(walk, node, NULL, 0);
	}
	search_callees(walk);
	/* A cycle of calls with no recorded call into it has no root, so any member serves. */
	for (size_t i = 0; !root && i < graph->nodes.count; i++) {
		if (graph->nodes.items[i].cost->seen)
			reach(walk, &graph->nodes.items[i], NULL, 0);
		search_callees(walk);
	}
}

static int heaviest_first(const void *left, const void *right)
{
	const struct graph_node *a = *(struct graph_node *const *)left;
	const struct graph_node *b = *(struct graph_node *const *)right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a, b);
}

static void show_with_path(struct walk *walk, struct graph_node *node)
{
	while (!node->shown) {
		struct graph_edge *via = visit_of(walk, node)->via;

		node->shown = true;
		walk->graph->nodes_shown++;
		if (via)
			node = via->caller;
	}
}

static void select_nodes(struct walk *walk, const struct graph_selection *selection)
{
	struct call_graph *graph = walk->graph;
	const struct profile *profile = graph->profile;
	double least = selection->least_percent / 100 *
		       (double)(profile->unit ? profile->all_cost : profile->all_calls);
	uint64_t chosen = 0;

	qsort(walk->queue, walk->reached, sizeof(struct graph_node *), heaviest_first);
	for (size_t i = 0; i < walk->reached; i++) {
		struct graph_node *node = walk->queue[i];
		bool is_full = selection->most_shown && graph->nodes_shown >= selection->most_shown;

		if ((double)node->weight < least || (is_full && !node->cost->crashed) ||
		    (selection->depth && visit_of(walk, node)->depth > selection->depth))
			continue;
		show_with_path(walk, node);
		if (++chosen == selection->most_nodes)
			break;
	}
	for (size_t i = 0; i < graph->edges.count; i++) {
		struct graph_edge *edge = &graph->edges.items[i];

		edge->shown = edge->caller->shown && edge->callee->shown;
		edge->callee->shown_callers += edge->shown;
		graph->edges_shown += edge->shown;
	}
	for (size_t i = 0; i < graph->nodes.count; i++)
		graph->nodes_hidden +=
			graph->nodes.items[i].cost->seen && !graph->nodes.items[i].shown;
}

int call_graph_build(struct call_graph *graph, const struct profile *profile,
		     const struct graph_selection *selection, struct diag *diag)
{
	struct walk walk = {
		.graph = graph,
		.visits = calloc(profile->functions.count + 1, sizeof(struct visit)),
		.queue = calloc(profile->functions.count + 1, sizeof(struct graph_node *)),
	};
	int err = 0;

	*graph = (struct call_graph){ .profile = profile };
	if (walk.visits && walk.queue && add_nodes(graph) && add_edges(graph)) {
		walk_from_roots(&walk, selection->root);
		select_nodes(&walk, selection);
	} else {
		err = diag_no_memory(diag);
	}
	if (!err && selection->root && !walk.reached)
		err = diag_fail(diag, ERR_EMPTY, "no function named '%s' is in the trace",
				selection->root);
	free(walk.visits);
	free(walk.queue);
	return err;
}

void call_graph_free(struct call_graph *graph)
{
	free(graph->nodes.items);
	free(graph->edges.items);
}
