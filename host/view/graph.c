#include "view/totals.h"

#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "base/quote.h"
#include "view/amount.h"
#include "view/sampling.h"

/* In a crowded graph, arrows from this many callers to one function would hide all the rest. */
#define CROWDED_EDGES 120
#define HUB_CALLERS   6

/* Purple, which is not on the scale of costs. */
#define CRASH_COLOUR 0x7b1fa2

struct drawing {
	FILE *file;
	const struct call_graph *graph;
	enum cost_unit unit;
	uint64_t heaviest;
	bool has_hubs;
};

/* From 0 to 1. Counts and costs span orders of magnitude, so neither scale is linear. */
static double heat(const struct drawing *drawing, uint64_t weight)
{
	if (drawing->unit)
		return sqrt(fmin((double)weight / (double)drawing->heaviest, 1));
	return weight > 1 ? log((double)weight) / log((double)drawing->heaviest) : 0;
}

/* Pale blue, yellow, orange, red: black text stays legible on all of it. */
static unsigned int colour(double heat, double brightness)
{
	static const uint8_t stops[][3] = { { 0xe3, 0xed, 0xf7 },
					    { 0xfe, 0xf0, 0xb0 },
					    { 0xfd, 0xb8, 0x63 },
					    { 0xf4, 0x6d, 0x55 } };
	size_t last = ARRAY_SIZE(stops) - 1, below = MIN((size_t)(heat * (double)last), last - 1);
	double part = heat * (double)last - (double)below;
	unsigned int rgb = 0;

	for (int i = 0; i < 3; i++)
		rgb = rgb << 8 | (unsigned int)(brightness * (stops[below][i] * (1 - part) +
							      stops[below + 1][i] * part));
	return rgb;
}

static bool is_hub(const struct drawing *drawing, const struct graph_node *node)
{
	return drawing->has_hubs && node->shown_callers >= HUB_CALLERS;
}

static bool is_listed_in_caller(const struct drawing *drawing, const struct graph_edge *edge)
{
	return edge->shown && is_hub(drawing, edge->callee) && edge->caller != edge->callee;
}

static void write_cost(const struct drawing *drawing, const char *what, uint64_t cost)
{
	char amount[AMOUNT_SIZE];

	fprintf(drawing->file, "\\n%s %s (%.1f%%)", what,
		amount_format(cost, drawing->unit, amount),
		percent_of(cost, drawing->graph->profile->all_cost));
}

static void write_node(const struct drawing *drawing, const struct graph_node *node)
{
	FILE *file = drawing->file;
	double warmth = heat(drawing, node->weight);
	const char *stage = catalog_stage_name(drawing->graph->profile->catalog, node->function);

	fprintf(file, "\tf%" PRIu32 " [label=\"", node->function->id);
	if (stage) {
		fputc('[', file);
		escape_dot(file, stage);
		fputs("]\\n", file);
	}
	escape_dot(file, node->function->name);
	if (node->cost->calls)
		fprintf(file, "%s%" PRIu64 "×", drawing->has_hubs ? "  " : "\\n",
			node->cost->calls);
	if (drawing->unit && node->cost->total) {
		write_cost(drawing, "total", node->cost->total);
		write_cost(drawing, "self", node->cost->self);
	}
	if (node->cost->inlined)
		fputs("\\ninlined", file);
	if (node->cost->crashed)
		fputs("\\nCRASHED HERE", file);
	for (size_t i = 0; i < node->edge_count; i++) {
		const struct graph_edge *edge = &drawing->graph->edges.items[node->first_edge + i];

		if (is_listed_in_caller(drawing, edge)) {
			fputs("\\n→ ", file);
			escape_dot(file, edge->callee->function->name);
			if (drawing->unit != UNIT_SAMPLES)
				fprintf(file, " %" PRIu64 "×", edge->calls);
		}
	}
	fprintf(file, "\", fillcolor=\"#%06x\", color=\"#%06x\"%s%s];\n", colour(warmth, 1),
		node->cost->crashed ? CRASH_COLOUR : colour(warmth, 0.6),
		node->cost->crashed ? ", penwidth=3" : "",
		is_hub(drawing, node) ? ", peripheries=2" : "");
}

static void write_edge(const struct drawing *drawing, const struct graph_edge *edge)
{
	double warmth = heat(drawing, edge->weight);

	fprintf(drawing->file, "\tf%" PRIu32 " -> f%" PRIu32 " [color=\"#%06x\", penwidth=%.1f",
		edge->caller->function->id, edge->callee->function->id,
		edge->open_at_crash ? CRASH_COLOUR : colour(warmth, 0.7), 1 + 3 * warmth);
	if (!edge->calls)
		fputs(", style=dashed", drawing->file);
	if (edge->calls > 1)
		fprintf(drawing->file, ", label=\"%" PRIu64 "×\"", edge->calls);
	fputs("];\n", drawing->file);
}

static void write_legend(const struct drawing *drawing)
{
	const struct call_graph *graph = drawing->graph;
	bool has_dashes = false, has_crash = false;

	for (size_t i = 0; i < graph->edges.count; i++) {
		const struct graph_edge *edge = &graph->edges.items[i];

		if (edge->shown && !is_listed_in_caller(drawing, edge)) {
			has_dashes |= !edge->calls;
			has_crash |= edge->open_at_crash;
		}
	}
	fprintf(drawing->file, "\tlabel=\"%zu function%s", graph->nodes_shown,
		plural(graph->nodes_shown));
	if (graph->nodes_hidden)
		fprintf(drawing->file, " (%zu more left out)", graph->nodes_hidden);
	if (drawing->unit == UNIT_SAMPLES)
		fprintf(drawing->file,
			", coloured by their share of %" PRIu64
			" samples (±%.1f points).\\lAn arrow is a call, or inlined code, that a sample was in. Calls are not counted.",
			graph->profile->all_cost, sampling_margin_max(graph->profile->all_cost));
	else
		fprintf(drawing->file, ", coloured by %s. An arrow with no number is one call.",
			cost_quantity_name(drawing->unit));
	if (has_dashes && drawing->unit != UNIT_SAMPLES)
		fputs("\\lA dashed arrow is a call whose beginning was not seen.", drawing->file);
	if (has_crash)
		fputs("\\lPurple arrows are the calls that were open at a crash.", drawing->file);
	if (drawing->has_hubs)
		fputs("\\lCalls to a function with a double border are listed in the caller.",
		      drawing->file);
	fputs("\\l\";\n", drawing->file);
}

void graph_write_dot(FILE *file, const struct call_graph *graph, bool all_arrows)
{
	struct drawing drawing = { file, graph, graph->profile->unit, 1,
				   !all_arrows && graph->edges_shown > CROWDED_EDGES };

	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.items[i].shown)
			drawing.heaviest = MAX(drawing.heaviest, graph->nodes.items[i].weight);
	fputs("digraph calls {\n"
	      "\tgraph [rankdir=LR, nodesep=0.12, ranksep=0.3, pad=0.15, labelloc=t, labeljust=l,\n"
	      "\t\tfontname=\"DejaVu Sans\", fontsize=11];\n"
	      "\tnode [shape=box, style=\"filled,rounded\", margin=\"0.08,0.04\", height=0.2,\n"
	      "\t\tfontname=\"DejaVu Sans\", fontsize=10];\n"
	      "\tedge [arrowsize=0.6, fontname=\"DejaVu Sans\", fontsize=9];\n",
	      file);
	write_legend(&drawing);
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.items[i].shown)
			write_node(&drawing, &graph->nodes.items[i]);
	for (size_t i = 0; i < graph->edges.count; i++)
		if (graph->edges.items[i].shown &&
		    !is_listed_in_caller(&drawing, &graph->edges.items[i]))
			write_edge(&drawing, &graph->edges.items[i]);
	fputs("}\n", file);
}

void graph_write_json(FILE *file, const struct call_graph *graph)
{
	enum cost_unit unit = graph->profile->unit;
	struct json json = { .file = file };

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < graph->edges.count; i++) {
		const struct graph_edge *edge = &graph->edges.items[i];

		if (!edge->shown)
			continue;
		json_begin(&json, NULL, '{', JSON_INLINE);
		json_string(&json, "caller", edge->caller->function->name);
		json_string(&json, "callee", edge->callee->function->name);
		if (graph->profile->catalog->has_stages) {
			json_string(&json, "caller_stage", edge->caller->function->program->name);
			json_string(&json, "callee_stage", edge->callee->function->program->name);
		}
		if (unit != UNIT_SAMPLES)
			json_number(&json, "calls", edge->calls);
		if (unit) {
			json_number(&json, "total", edge->total);
			json_string(&json, "unit", cost_unit_name(unit));
		}
		json_hex(&json, "caller_address", edge->caller->function->address);
		json_hex(&json, "callee_address", edge->callee->function->address);
		json_end(&json);
	}
	json_end(&json);
}
