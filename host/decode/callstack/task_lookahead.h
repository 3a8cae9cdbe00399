/*
 * Where several tasks wait at one address, an exception return does not tell which of them resumes.
 * This holds back the trace that follows, until a return leads to a caller that only one has.
 */
#pragma once

#include "decode/callstack/switches.h"

#define TASK_LOOKAHEAD_HELD_MAX SMALLER_IF_FUZZING(200000, 50)

/* A range or, with no block, an event. */
struct lookahead_item {
	struct block *block;
	struct instruction_range range;
	uint64_t long_cost;
	const struct trace_source *source;
	struct flow_event event;
};

/* A task that may be the one, and the calls that it has yet to return from. */
struct candidate {
	const struct track *track;
	size_t depth;            /* of its frames */
	uint64_t pending_return; /* of a call that it had just made, which has no frame yet; or 0 */
};

struct task_lookahead {
	const struct switches *switches;
	ARRAY(struct lookahead_item) held;
	struct candidate candidates[TASKS_MAX + 1];
	size_t candidate_count;
	bool is_in_doubt;            /* without an answer, the choice of a task will be a guess */
	const struct track *resumed; /* the answer, or NULL */

	/* The thread that is being followed. */
	ARRAY(uint64_t) returns; /* of the calls that it has made since it resumed */
	unsigned int last;       /* enum instruction_flag, if its last instruction was taken */
	size_t nesting;          /* of the exceptions that have interrupted it */
	uint64_t interrupted_at;
	bool leaving_exception;
};

/* Call it when a handler returns to `address`. True if more than one task could resume there. */
bool task_lookahead_begin(struct task_lookahead *ahead, uint64_t address);
/*
 * Returns 1 if it has held the range or event, or ERR_MEMORY. With 0 it has not, and is done:
 * `resumed` is set if it can be, and what is held comes first.
 */
int task_lookahead_take(struct task_lookahead *ahead, const struct lookahead_item *flow);
void task_lookahead_free(struct task_lookahead *ahead);
