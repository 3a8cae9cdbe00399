/* Gives each RTOS task a shadow stack of its own. */
#include "fwtrace_internal.h"

#if FWTRACE && FWTRACE_TASKS

#if FWTRACE_RING

FWTRACE_SKIP static void name_task(struct fwtrace_core *core, const struct fwtrace_task *task)
{
	if (task->handle && task->name[0])
		fwtrace_named_note(core, task->name, task->number,
				   FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_TASK_NAME));
}

FWTRACE_SKIP void fwtrace_name_tasks(struct fwtrace_core *core)
{
	core->recorder.names_due = false;
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		name_task(core, &core->tasks[i]);
}

FWTRACE_INLINE void record_switch(struct fwtrace_core *core, const struct fwtrace_task *to,
				  uint32_t handler_calls)
{
	uint32_t number = 0, depth = handler_calls;

	if (to) {
		number = to->number;
		depth += (uint32_t)(to->top - to->calls) - to->stack.hidden + to->stack.overflow;
	}
	fwtrace_append(core, number, depth, FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_SWITCH));
	core->header[FWTRACE_WIRE_FIELD_TASK] = number;
	core->header[FWTRACE_WIRE_FIELD_KEPT] = 0; /* in case the note was dropped */
}

#else

#define name_task(core, task)                  ((void)0)
#define record_switch(core, to, handler_calls) ((void)0)

#endif

FWTRACE_SKIP static struct fwtrace_task *find_task(struct fwtrace_core *core, const void *handle)
{
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		if (core->tasks[i].handle == handle)
			return &core->tasks[i];
	return NULL;
}

FWTRACE_SKIP static struct fwtrace_task *new_task(struct fwtrace_core *core, const void *handle,
						  const char *name)
{
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++) {
		struct fwtrace_task *task = &core->tasks[i];

		/* A task that has deleted itself still uses its entry until the next switch. */
		if (task->handle || task == core->task)
			continue;
		fwtrace_clear(task, task->calls + 1);
		task->handle = handle;
		if (++core->last_task_number > FWTRACE_WIRE_TASK_MAX)
			core->last_task_number = 1;
		task->number = core->last_task_number;
		task->top = task->calls;
		task->top->sp = UINTPTR_MAX;
		for (unsigned int at = 0; name && at < FWTRACE_NAME_MAX && name[at]; at++)
			task->name[at] = name[at];
		name_task(core, task);
		return task;
	}
	return NULL;
}

FWTRACE_INLINE void copy_stack_state(struct fwtrace_stack_state *to,
				     const struct fwtrace_stack_state *from)
{
	to->hidden = from->hidden;
	to->overflow = from->overflow;
	to->overflow_hidden = from->overflow_hidden;
	to->muted = from->muted;
}

/* The tasks that found no entry free share one stack, which starts empty at each switch. */
FWTRACE_INLINE void load_stack(struct fwtrace_core *core, struct fwtrace_task *task)
{
	if (core->task) {
		core->task->top = core->top;
		copy_stack_state(&core->task->stack, &core->stack);
	}
	core->task = task;
	if (task) {
		core->top = task->top;
		copy_stack_state(&core->stack, &task->stack);
	} else {
		core->top = core->calls_outside_tasks;
		fwtrace_clear(&core->stack, &core->stack + 1);
	}
	core->end = (task ? task->calls : core->calls_outside_tasks) + FWTRACE_STACK_DEPTH;
}

/* A switch happens inside a handler, whose open calls return in the new task: move them there. */
FWTRACE_INLINE void switch_stacks(struct fwtrace_core *core, struct fwtrace_task *to)
{
	struct fwtrace_call *call = core->top, *top = core->top;
	uint32_t handler_calls = 0, hidden = 0;

	for (; call->context & ~(uintptr_t)FWTRACE_HIDDEN; call--) {
		if (call->context & FWTRACE_HIDDEN)
			hidden++;
		else
			handler_calls++;
	}
	record_switch(core, to, handler_calls);
	core->top = call;
	core->stack.hidden -= hidden;
	load_stack(core, to);
	if ((uintptr_t)(core->end - core->top) < handler_calls + hidden) {
		core->stack.overflow += handler_calls;
		core->stack.overflow_hidden += hidden;
		return;
	}
	core->stack.hidden += hidden;
	while (call++ != top) {
		struct fwtrace_call *copy = ++core->top;

		copy->callee = call->callee;
		copy->site = call->site;
		copy->sp = call->sp;
		copy->context = call->context;
	}
}

FWTRACE_SKIP void fwtrace_task_switch(const void *task, const char *name)
{
	struct fwtrace_core *core = task ? fwtrace_lock() : NULL;

	if (!core)
		return;
	if (task != core->handle) {
		struct fwtrace_task *known = find_task(core, task);

		core->handle = task;
		switch_stacks(core, known ? known : new_task(core, task, name));
	}
	fwtrace_unlock(core);
}

FWTRACE_SKIP void fwtrace_task_deleted(const void *task)
{
	struct fwtrace_core *core = task ? fwtrace_lock() : NULL;

	if (!core)
		return;

	struct fwtrace_task *known = find_task(core, task);

	if (known) {
		known->handle = NULL;
		/* If it was deleted while it was sending, release the console. */
		if (known != core->task && known->stack.muted)
			core->sending = 0;
	}
	fwtrace_unlock(core);
}

#endif
