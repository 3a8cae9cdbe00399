/* Ring mode: records what an RTOS does with its tasks, and keeps their state for a crash dump. */
#include "fwtrace_internal.h"

#if FWTRACE_KERNEL

/* Locks the core, and returns the task's entry. With no entry, returns NULL and locks nothing. */
FWTRACE_SKIP static struct fwtrace_task *lock_task(const void *handle)
{
	struct fwtrace_core *core = fwtrace_this_core();
	/* The kernel does not delete a task while it speaks of it, so the search needs no lock. */
	struct fwtrace_task *task = core && handle ? fwtrace_find_task(core, handle) : NULL;

	return task && fwtrace_lock() ? task : NULL;
}

FWTRACE_SKIP static void record_and_unlock(uint32_t kind, uintptr_t a, uintptr_t b)
{
	struct fwtrace_core *core = fwtrace_core_memory();

	fwtrace_append(core, a, b, kind);
	fwtrace_unlock(core);
}

/* A priority as notes have it. 0 stands for an unknown one. */
FWTRACE_INLINE uint32_t encode_priority(int priority)
{
	return 1 + (uint32_t)fwtrace_fold_sign(priority);
}

FWTRACE_SKIP void fwtrace_task_created(const void *handle, const char *name, int priority)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (!core || !handle)
		return;
	/* A static control block may be used again, by a kernel that never reports a deletion. */
	fwtrace_task_deleted(handle);

	struct fwtrace_task *task = fwtrace_new_task(core, handle, name);

	if (task && fwtrace_lock()) {
		task->priority = encode_priority(priority);
		record_and_unlock(FWTRACE_WIRE_NOTE_TASK_CREATED, task->number, task->priority);
	}
}

FWTRACE_SKIP void fwtrace_task_ready(const void *handle)
{
	struct fwtrace_task *task = lock_task(handle);

	if (task) {
		task->state = FWTRACE_WIRE_STATE_READY;
		/* With the priority, for a host that has missed the task's creation. */
		record_and_unlock(FWTRACE_WIRE_NOTE_TASK_READY | fwtrace_handler_flag(),
				  task->number, task->priority);
	}
}

FWTRACE_SKIP void fwtrace_task_priority(const void *handle, int priority)
{
	struct fwtrace_core *core = fwtrace_this_core();
	struct fwtrace_task *task = core && handle ? fwtrace_find_task(core, handle) : NULL;

	if (task && task->priority != encode_priority(priority) && fwtrace_lock()) {
		task->priority = encode_priority(priority);
		record_and_unlock(FWTRACE_WIRE_NOTE_TASK_PRIORITY, task->number, task->priority);
	}
}

FWTRACE_SKIP void fwtrace_task_inherited(const void *handle, int priority)
{
	const struct fwtrace_task *task = lock_task(handle);

	if (task)
		record_and_unlock(FWTRACE_WIRE_NOTE_TASK_INHERITED, task->number,
				  encode_priority(priority));
}

/* `reason` is a FWTRACE_WIRE_REASON(). A NULL handle stands for the running task. */
FWTRACE_SKIP static void record_blocked(const void *handle, uint32_t reason, uint32_t key,
					uintptr_t caller)
{
	const struct fwtrace_core *core = fwtrace_this_core();
	struct fwtrace_task *task = core ? lock_task(handle ? handle : core->handle) : NULL;

	if (task) {
		task->state = (uint8_t)reason;
		task->object = key;
		task->blocked_at = caller;
		record_and_unlock(FWTRACE_WIRE_NOTE_TASK_BLOCKED,
				  task->number << FWTRACE_WIRE_REASON_BITS | reason, key);
	}
}

FWTRACE_SKIP void fwtrace_task_suspended(const void *handle)
{
	if (handle)
		record_blocked(handle, FWTRACE_WIRE_STATE_SUSPENDED, 0, 0);
}

FWTRACE_SKIP void fwtrace_wait_for_time(uintptr_t caller)
{
	record_blocked(NULL, FWTRACE_WIRE_STATE_DELAYED, 0, caller);
}

FWTRACE_SKIP void fwtrace_wait_to_take(const void *object, enum fwtrace_object_kind kind,
				       uintptr_t caller)
{
	record_blocked(NULL, FWTRACE_WIRE_REASON(FWTRACE_WIRE_STATE_TO_TAKE, kind),
		       fwtrace_object_key(object, kind), caller);
}

FWTRACE_SKIP void fwtrace_wait_to_give(const void *object, enum fwtrace_object_kind kind,
				       uintptr_t caller)
{
	record_blocked(NULL, FWTRACE_WIRE_REASON(FWTRACE_WIRE_STATE_TO_GIVE, kind),
		       fwtrace_object_key(object, kind), caller);
}

FWTRACE_SKIP void fwtrace_repeat_priority(struct fwtrace_core *core)
{
	struct fwtrace_task *task = core->task;

	if (task && task->priority && task->priority_block != core->recorder.head) {
		fwtrace_allow_interrupts(core);
		fwtrace_append(core, task->number, task->priority, FWTRACE_WIRE_NOTE_TASK_PRIORITY);
		task->priority_block = core->recorder.head;
	}
}

#endif
