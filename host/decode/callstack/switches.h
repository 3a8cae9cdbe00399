/* Changes which thread a core runs: at exceptions, at task switches and at breaks in the trace. */
#pragma once

#include "decode/callstack/thread_stack.h"
#include "decode/flow/flow.h"

#define TASKS_MAX 32

/* Where a thread that is not running will continue. */
struct resume_point {
	struct transfer transfer;
	uint64_t address; /* 0 if unknown */
	/*
	 * Where the last instruction before an exception ends, or 0. A load or store multiple can
	 * be traced as executed, and yet start again after the handler.
	 */
	uint64_t restart_before;
};

/* Without context IDs, a task is known by its resume point and by its return addresses. */
struct task {
	struct track *track;
	struct resume_point resume;
	uint64_t suspended_at; /* the value of `task_switches` */
};

struct switches {
	struct thread_stack *stack;
	bool leaving_exception; /* the next block is the one that a handler returns to */
	bool has_context_ids;
	char exception[EXCEPTION_NAME_MAX + 2]; /* the one whose handler starts next, or "" */
	struct resume_point interrupted[INTERRUPT_NESTING_MAX];
	struct task tasks[TASKS_MAX];
	size_t task_count;
	uint64_t task_switches;
	const struct track *scheduler; /* the exception that last switched tasks */
	const struct track *resumed; /* the task that the handler is known to return to, or NULL */
};

int switches_exception(struct switches *s, const struct trace_source *source,
		       const struct flow_event *event);
/* Call it with the first block after `leaving_exception` was set. */
int switches_exception_return(struct switches *s, const struct block *block);
int switches_context(struct switches *s, const struct core_context *context);
/*
 * A branch has reached `block`, and was neither a call, a jump nor the expected return. It is a
 * longjmp, a task switch, or a return to a caller from before the trace began.
 */
int switches_unexpected_return(struct switches *s, const struct block *block);
/* Closes every frame and forgets the tasks. No pointer to a block is kept. */
int switches_break(struct switches *s);
