/* The call graph, for Graphviz and for scripts. */
#pragma once

#include <stdio.h>

#include "analysis/profile/call_graph.h"

/* `all_arrows` also draws those to the few functions that are called from everywhere. */
void graph_write_dot(FILE *file, const struct call_graph *graph, bool all_arrows);
void graph_write_json(FILE *file, const struct call_graph *graph);
