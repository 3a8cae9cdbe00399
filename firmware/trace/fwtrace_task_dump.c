/* Ring mode: adds every task's state and backtrace to a crash dump. */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_TASKS

#define NOTES_IN_A_BLOCK \
	((FWTRACE_BLOCK_SIZE - FWTRACE_WIRE_BLOCK_HEADER_SIZE) / FWTRACE_NOTE_SIZE - 2)
/* The most notes that one task takes, besides its backtrace. */
#define NOTES_FOR_A_TASK (FWTRACE_KERNEL ? 4 : 2)

/* After a reset the table is in RAM that may have decayed, so its pointers are checked. */
FWTRACE_INLINE uint32_t depth_of(const struct fwtrace_task *task)
{
	uintptr_t offset = (uintptr_t)task->top - (uintptr_t)task->calls;

	return offset < sizeof(task->calls) ? (uint32_t)(offset / sizeof(*task->calls)) : 0;
}

FWTRACE_INLINE uint32_t state_of(const struct fwtrace_task *task)
{
#if FWTRACE_KERNEL
	return task->state;
#else
	(void)task;
	return FWTRACE_WIRE_STATE_UNKNOWN;
#endif
}

FWTRACE_INLINE void record_wait(struct fwtrace_core *core, const struct fwtrace_task *task)
{
#if FWTRACE_KERNEL
	if (task->state <= FWTRACE_WIRE_STATE_READY)
		return;
	if (task->state == FWTRACE_WIRE_REASON(FWTRACE_WIRE_STATE_TO_TAKE, FWTRACE_MUTEX))
		fwtrace_append(core, fwtrace_holder_of(core, task->object), 0,
			       FWTRACE_WIRE_NOTE_OPERANDS);
	fwtrace_append(core, task->object, task->blocked_at, FWTRACE_WIRE_NOTE_TASK_WAIT);
#else
	(void)core;
	(void)task;
#endif
}

FWTRACE_INLINE void record_task(struct fwtrace_core *core, const struct fwtrace_task *task,
				uint32_t frames_max)
{
	/* The running task's backtrace is the crash's own. */
	bool is_running = task == core->task;
	uint32_t depth = is_running ? 0 : depth_of(task);
	uint32_t outer = depth > frames_max ? depth - frames_max : 0;
	uint32_t inner = is_running ? 0 : task->stack.overflow + task->stack.overflow_hidden;

	if (inner | outer)
		fwtrace_append(core, inner, outer, FWTRACE_WIRE_NOTE_OPERANDS);
	fwtrace_append(core, task->number, state_of(task), FWTRACE_WIRE_NOTE_TASK_STATE);
	record_wait(core, task);
	for (; depth > outer; depth--)
		fwtrace_append(core, task->calls[depth].callee, task->calls[depth].site,
			       FWTRACE_WIRE_NOTE_STACK_FRAME);
}

FWTRACE_SKIP void fwtrace_record_tasks(struct fwtrace_core *core)
{
	/* The tasks share half of the ring, so that they do not overwrite the crash itself. */
	uint32_t notes = (uint32_t)((fwtrace_block_count(core) - 1) * NOTES_IN_A_BLOCK / 2);
	uint32_t count = 0;

	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		count += core->tasks[i].handle != NULL;

	uint32_t room = notes / NOTES_FOR_A_TASK, left_out = count > room ? count - room : 0;

	count -= left_out;
	if (left_out)
		fwtrace_append(core, 0, left_out, FWTRACE_WIRE_NOTE_TASK_STATE);

	uint32_t frames_max = FWTRACE_STACK_DEPTH;

	/* A division would need a helper from libgcc on a Cortex-M0. */
	while (count * (NOTES_FOR_A_TASK + frames_max) > notes)
		frames_max--;
	for (const struct fwtrace_task *task = core->tasks; count; task++) {
		if (task->handle) {
			record_task(core, task, frames_max);
			count--;
		}
	}
}

#endif
