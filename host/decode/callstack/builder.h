/* Rebuilds one core's calls and returns from the ranges that it ran. */
#pragma once

#include "decode/callstack/edge_counts.h"
#include "decode/callstack/tasks.h"
#include "decode/flow/flow.h"

/* Starts zeroed, but for the first three members and the table of `laps`. */
struct follower {
	struct core *core;
	struct blocks *blocks;
	bool cost_is_instructions;

	const struct position *position; /* of the top frame; NULL if that has to be looked up */
	struct transfer transfer;
	bool leaving_exception;
	bool has_context_ids;
	char exception[EXCEPTION_NAME_MAX + 2]; /* the one whose handler starts next, or "" */
	struct suspension interrupted[INTERRUPT_NESTING_MAX];
	struct tasks tasks;
	struct laps laps;
	const struct track *scheduler; /* the exception that last switched tasks */
};

int follower_ranges(struct follower *f, const struct address_map *images,
		    const struct instruction_range *ranges, size_t count);

int follower_exception(struct follower *f, const struct trace_source *source,
		       const struct flow_event *event);
int follower_exception_return(struct follower *f);
int follower_context(struct follower *f, const struct core_context *context);
/* Brings the stack up to date with the laps that were counted, and lets go of their steps. */
int follower_settle_laps(struct follower *f);
/* Closes every frame, and lets go of every block. */
int follower_break(struct follower *f);
