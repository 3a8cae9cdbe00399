/*
 * Tells tasks apart in a trace that has no context IDs, by where they were suspended: a task
 * goes on at the address where it was interrupted, or returns to one that it called from.
 */
#pragma once

#include "decode/callstack/transfer.h"
#include "model/stacks.h"

enum frame_role {
	ROLE_ASSUMED, /* its call was not seen, so it has no return address */
	ROLE_CALLED,
	ROLE_TAIL_CALLED, /* returns together with the frame before it */
	ROLE_INLINED,
};

struct frame_state {
	const struct position *position;
	uint64_t return_address, earlier_cost;
	enum frame_role role;
};

struct suspension {
	struct transfer transfer;
	uint64_t address; /* where it should go on; 0 if unknown */
};

#define TASKS_MAX 32

struct task {
	struct track *track;
	struct suspension suspension;
	uint64_t suspended_at; /* in the order of suspensions */
};

/* Starts zeroed. */
struct tasks {
	struct task all[TASKS_MAX];
	size_t count;
	uint64_t suspensions;
	FRAME_DATA(struct frame_state) frames;
};

/* The depth of the innermost frame that returns to an address; or -1. */
long frame_returning_to(const struct tasks *tasks, const struct track *track, uint64_t address);

/* Remembers the core's current task. An address of 0 keeps the one from its last interrupt. */
void tasks_suspend(struct tasks *tasks, const struct core *core, struct suspension suspension);
/* The longest-waiting task, other than the current one, that fits; or NULL. */
const struct task *tasks_interrupted_at(const struct tasks *tasks, const struct core *core,
					uint64_t address);
const struct task *tasks_returning_to(const struct tasks *tasks, const struct core *core,
				      uint64_t address);
/* Switches to a task with an empty stack. */
int tasks_start_new(struct tasks *tasks, struct core *core);
