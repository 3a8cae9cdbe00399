/* The page's functions, the calls between them, and the flame graph. */
#include "view/amount.h"
#include "view/html/page.h"
#include "view/sampling.h"

/* The narrowest boxes are left out until no more than these remain. */
#define FLAME_BOXES_MAX 20000

static void write_cost(struct json *json, const struct profile *profile,
		       const struct function_cost *cost)
{
	const struct durations *whole = &cost->whole;

	if (profile->unit == UNIT_SAMPLES)
		json_fixed(json, "margin",
			   (uint64_t)ceil(100 * sampling_margin(cost->self, profile->all_cost)), 2);
	else
		json_number(json, "calls", cost->calls);
	if (cost->inlined)
		json_literal(json, "inlined", "true");
	if (cost->has_short_calls)
		json_literal(json, "has_short_calls", "true");
	if (!profile->unit)
		return;
	json_number(json, "self", cost->self);
	json_number(json, "total", cost->total);
	if (profile->unit == UNIT_SAMPLES || !whole->count)
		return;
	json_number(json, "max", whole->longest);
	if (cost->has_short_calls)
		return;
	json_number(json, "min", whole->shortest);
	json_number(json, "mean", divide_rounding(whole->sum, whole->count));
}

/* All that the catalog has, so that a function's ID is its index. */
int page_write_functions(struct json *json, struct page *page, const struct page_options *options)
{
	const struct catalog *catalog = page->events->catalog;

	(void)options;
	json_begin(json, NULL, '[', JSON_LINES);
	for (size_t id = 0; id < catalog->functions.count; id++) {
		const struct function *function = catalog->functions.items[id];
		const struct function_cost *cost = code_profile_cost(&page->code, function);
		const char *stage = catalog_stage_name(catalog, function);

		json_begin(json, NULL, '{', JSON_INLINE);
		json_string(json, "name", function->name);
		if (stage)
			json_number(json, "stage", string_table_add(&page->strings, stage));
		if (function->declared.file) {
			json_number(json, "file",
				    string_table_add(&page->strings, function->declared.file));
			json_number(json, "line", function->declared.line);
		}
		if (cost->seen) {
			json_literal(json, "seen", "true");
			write_cost(json, &page->code.calls, cost);
		}
		json_end(json);
	}
	json_end(json);
	return 0;
}

int page_write_calls(struct json *json, struct page *page, const struct page_options *options)
{
	struct call_graph graph;
	int err = call_graph_build(&graph, &page->code.calls, &(struct graph_selection){ 0 },
				   page->events->diag);

	(void)options;
	if (!err)
		json_begin(json, NULL, '[', JSON_INLINE);
	for (size_t i = 0; !err && i < graph.edges.count; i++) {
		const struct graph_edge *edge = &graph.edges.items[i];

		json_begin(json, NULL, '[', JSON_INLINE);
		json_number(json, NULL, edge->caller->function->id);
		json_number(json, NULL, edge->callee->function->id);
		json_number(json, NULL, edge->calls);
		json_number(json, NULL, edge->total);
		json_end(json);
	}
	if (!err)
		json_end(json);
	call_graph_free(&graph);
	return err;
}

/* This and write_boxes() recurse STACK_LEVELS_MAX deep at most. */
static size_t count_boxes(const struct stack_node *node, uint64_t least_weight)
{
	size_t count = 1;

	for (const struct stack_node *child = node->first_child; child; child = child->next_sibling)
		count += child->weight >= least_weight ? count_boxes(child, least_weight) : 0;
	return count;
}

static void write_boxes(struct json *json, const struct stack_node *node, unsigned int row,
			uint64_t least_weight)
{
	json_begin(json, NULL, '[', JSON_INLINE);
	json_number(json, NULL, row);
	if (node->key.function)
		json_number(json, NULL, node->key.function->id);
	else
		json_string(json, NULL, row ? stack_node_name(node) : "all");
	json_number(json, NULL, node->weight);
	json_number(json, NULL, node->own_weight);
	json_number(json, NULL, node->calls);
	if (node->track_kind == TRACK_INTERRUPT)
		json_literal(json, NULL, "true");
	json_end(json);
	for (const struct stack_node *child = node->first_child; child; child = child->next_sibling)
		if (child->weight >= least_weight)
			write_boxes(json, child, row + 1, least_weight);
}

int page_write_flame(struct json *json, struct page *page, const struct page_options *options)
{
	const struct stack_node *root = &page->stacks.root;
	uint64_t least_weight = 1;
	int err = page->has_only_counts && !page->events->unit ?
			  fail_without_order(page->events, "a flame graph") :
			  stack_tree_finish(&page->stacks);

	(void)options;
	if (err)
		return err;
	while (count_boxes(root, least_weight) > FLAME_BOXES_MAX)
		least_weight += least_weight / 2 + 1;
	json_begin(json, NULL, '{', JSON_INLINE);
	json_number(json, "least_weight", least_weight);
	json_number(json, "left_out", count_boxes(root, 1) - count_boxes(root, least_weight));
	json_begin(json, "boxes", '[', JSON_INLINE);
	write_boxes(json, root, 0, least_weight);
	json_end(json);
	json_end(json);
	return 0;
}
