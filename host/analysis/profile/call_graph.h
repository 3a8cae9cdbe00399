/* A profile's calls, added up for each caller and callee, and which of them to show. */
#pragma once

#include "analysis/profile/profile.h"

struct graph_node {
	const struct function *function;
	const struct function_cost *cost;
	/* Total cost or, where there is none, calls. */
	uint64_t weight;
	bool shown;
	size_t first_edge, edge_count; /* the edges that leave it */
	size_t shown_callers;
};

struct graph_edge {
	struct graph_node *caller, *callee;
	uint64_t calls, total, weight;
	bool shown, open_at_crash;
};

/* A member that is zero or NULL sets no limit. */
struct graph_selection {
	const char *root; /* only this function and what it calls */
	uint64_t depth;   /* in calls from the root, or from the functions that nobody calls */
	/* These two limits also keep one path from a root to each function that passes them. */
	double least_percent;
	uint64_t most_nodes;
	/* No further function is chosen once this many are shown, counting those on paths. */
	uint64_t most_shown;
};

struct call_graph {
	const struct profile *profile;
	ARRAY(struct graph_node) nodes; /* by function ID */
	ARRAY(struct graph_edge) edges; /* by caller, then callee */
	size_t nodes_shown, nodes_hidden, edges_shown;
};

/* Free the graph even after an error. */
int call_graph_build(struct call_graph *graph, const struct profile *profile,
		     const struct graph_selection *selection, struct diag *diag);
void call_graph_free(struct call_graph *graph);
