/* Rebuilds one core's calls and returns from the ranges that it ran. */
#pragma once

#include "decode/callstack/call_counts.h"
#include "decode/callstack/edge_counts.h"
#include "decode/callstack/switches.h"
#include "decode/callstack/task_lookahead.h"

struct callstack_builder {
	struct thread_stack stack;
	/* The two fast paths. At most one is active. */
	struct edge_counts counts;
	struct call_counts calls;
	struct switches switches;
	struct task_lookahead lookahead;
	uint64_t guessed_switches; /* those that the lookahead could not settle */
	uint64_t long_cost;        /* during callstack_builder_long_range() */
};

/* Cores may share `blocks` and `graph`. A NULL graph turns both fast paths off. Do not move `b`. */
void callstack_builder_init(struct callstack_builder *b, struct core *core, struct blocks *blocks,
			    struct edge_graph *graph);
void callstack_builder_free(struct callstack_builder *b);

int callstack_builder_ranges(struct callstack_builder *b, const struct address_map *images,
			     const struct instruction_range *ranges, size_t count);
/* The same for one range whose cost does not fit in its `cycles`. */
int callstack_builder_long_range(struct callstack_builder *b, const struct address_map *images,
				 const struct instruction_range *range, uint64_t cost);
/* Takes a FLOW_CONTEXT, a FLOW_EXCEPTION or a FLOW_EXCEPTION_RETURN. */
int callstack_builder_event(struct callstack_builder *b, const struct trace_source *source,
			    const struct flow_event *event);
/* The core has come to the instruction at `address`, which does not complete. Flush first. */
int callstack_builder_stop_at(struct callstack_builder *b, const struct address_map *images,
			      uint64_t address);
/* Passes on all that was counted or held back. The graph may then be cleared. */
int callstack_builder_flush(struct callstack_builder *b);
/* Flushes, and closes every frame. The blocks may then be forgotten. */
int callstack_builder_break(struct callstack_builder *b);
