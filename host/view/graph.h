/* The call graph, for Graphviz and for scripts. */
#pragma once

#include <stdio.h>

#include "analysis/profile/call_graph.h"

struct graph_style {
	/* Draw every arrow, even those to the few functions that are called from everywhere. */
	bool all_arrows;
};

void graph_write_dot(FILE *file, const struct call_graph *graph, struct graph_style style);
void graph_write_json(FILE *file, const struct call_graph *graph);
