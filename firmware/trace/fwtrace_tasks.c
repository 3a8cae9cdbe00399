/* Gives each RTOS task a shadow stack of its own. */
#include "fwtrace_internal.h"

#if FWTRACE && FWTRACE_TASKS

#if FWTRACE_RING

FWTRACE_SKIP static void store_name(struct fwtrace_core *core, const struct fwtrace_task *task)
{
	if (task->handle && task->name[0])
		fwtrace_named_note(core, task->name, task->number, FWTRACE_WIRE_NOTE_TASK_NAME);
}

FWTRACE_SKIP void fwtrace_store_task_names(struct fwtrace_core *core)
{
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		store_name(core, &core->tasks[i]);
	fwtrace_store_object_names(core);
}

FWTRACE_SKIP static void write_line(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	fwtrace_write(bytes, size);
}

/* Names go straight from the table to the transport, so they take no room in the ring. */
FWTRACE_SKIP void fwtrace_send_name(uint32_t of, const volatile uint32_t *entry,
				    const volatile char *name)
{
	uint32_t number = *entry;
	uint8_t bytes[FWTRACE_WIRE_NAME_TEXT + FWTRACE_NAME_MAX];
	struct fwtrace_frames writer;
	size_t size = 0;

	bytes[FWTRACE_WIRE_NAME_OF] = (uint8_t)of;
	bytes[FWTRACE_WIRE_NAME_CORE] = (uint8_t)fwtrace_core_number();
	for (unsigned int i = 0; i < 4; i++)
		bytes[FWTRACE_WIRE_NAME_NUMBER + i] = (uint8_t)(number >> 8 * i);
	for (; size < FWTRACE_NAME_MAX && name[size]; size++)
		bytes[FWTRACE_WIRE_NAME_TEXT + size] = (uint8_t)name[size];
	writer.write = write_line;
	writer.ctx = NULL;
	writer.number = (uint16_t)number;
	writer.stream = FWTRACE_WIRE_STREAM_NAME;
	/* The entry may have gone to another task or object meanwhile. */
	if (size && *entry == number)
		fwtrace_frame_binary(&writer, bytes, FWTRACE_WIRE_NAME_TEXT + size);
}

FWTRACE_SKIP bool fwtrace_send_task_name(struct fwtrace_core *core)
{
	if (!core->are_names_due)
		return fwtrace_send_object_name(core);
	core->are_names_due = false;
	__asm__ volatile("" : : : "memory");
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++) {
		volatile struct fwtrace_task *task = &core->tasks[i];

		/* A deleted task's name is sent too, for as long as its entry is not reused. */
		if (task->number && task->is_name_due) {
			uint32_t number = task->number;

			core->are_names_due = true;
			fwtrace_send_name(FWTRACE_WIRE_NAME_OF_TASK, &task->number, task->name);
			task->is_name_due = task->number != number;
			return true;
		}
	}
	return fwtrace_send_object_name(core);
}

FWTRACE_SKIP void fwtrace_repeat_task_name(struct fwtrace_core *core, uint32_t index)
{
	core->tasks[index % FWTRACE_TASKS].is_name_due = core->are_names_due = true;
#if FWTRACE_KERNEL
	if (index % FWTRACE_TASKS == 0)
		core->object_names_due = FWTRACE_OBJECTS;
#endif
}

/* A task's entry is about to be freed. The ring keeps its name, if the host may not have it. */
FWTRACE_INLINE void keep_name(struct fwtrace_core *core, const struct fwtrace_task *task)
{
	if (task->is_name_due || FWTRACE_RING_FLIGHT_RECORDER)
		store_name(core, task);
}

FWTRACE_INLINE void record_switch(struct fwtrace_core *core, const struct fwtrace_task *to,
				  uint32_t handler_calls)
{
	uint32_t number = 0, depth = handler_calls;

	if (to) {
		number = to->number;
		depth += (uint32_t)(to->top - to->calls) - to->stack.hidden + to->stack.overflow;
	}
	fwtrace_append(core, number, depth, FWTRACE_WIRE_NOTE_SWITCH);
	if (core->task)
		core->task->sender = core->header[FWTRACE_WIRE_FIELD_SENDER];
	core->header[FWTRACE_WIRE_FIELD_SENDER] = 0;
	core->header[FWTRACE_WIRE_FIELD_TASK] = number;
	core->header[FWTRACE_WIRE_FIELD_KEPT] = 0; /* in case the note was dropped */
}

/* A switch note clears the sender field, so a task that was preempted while sending sets it. */
FWTRACE_INLINE void resume_sender(struct fwtrace_core *core)
{
	if (core->task && core->task->sender) {
		fwtrace_allow_interrupts(core);
		fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, core->task->sender);
	}
}

#else

#define keep_name(core, task)                  ((void)0)
#define resume_sender(core)                    ((void)0)
#define record_switch(core, to, handler_calls) ((void)0)

#endif

FWTRACE_SKIP struct fwtrace_task *fwtrace_find_task(struct fwtrace_core *core, const void *handle)
{
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		if (core->tasks[i].handle == handle)
			return &core->tasks[i];
	return NULL;
}

FWTRACE_SKIP struct fwtrace_task *fwtrace_new_task(struct fwtrace_core *core, const void *handle,
						   const char *name)
{
	/* Entries are used in turn, so that a deleted task's name lasts until it has been sent. */
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++) {
		struct fwtrace_task *task =
			&core->tasks[(core->last_task_number + i) % FWTRACE_TASKS];

		/* A task that has deleted itself still uses its entry until the next switch. */
		if (task->handle || task == core->task)
			continue;
		fwtrace_clear(task, task->calls + 1);
		if (++core->last_task_number > FWTRACE_WIRE_TASK_MAX)
			core->last_task_number = 1;
		task->number = core->last_task_number;
		task->top = task->calls;
		task->top->sp = __UINTPTR_MAX__;
		for (unsigned int at = 0; name && at < FWTRACE_NAME_MAX && name[at]; at++)
			task->name[at] = name[at];
		task->is_name_due = true;
		__asm__ volatile(""
				 :
				 :
				 : "memory"); /* a sender may look at the entry at any time */
		task->handle = handle;
		core->are_names_due = true;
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
	fwtrace_sample_task_switch(task, name);

	struct fwtrace_core *core = task ? fwtrace_lock() : NULL;

	if (!core)
		return;
	if (task != core->handle) {
		/* Only the scheduler changes the table, so the search needs no lock. */
#if FWTRACE_RING
		fwtrace_ticks locked_at = fwtrace_suspend_lock(core);
#endif
		struct fwtrace_task *to = fwtrace_find_task(core, task);

		if (!to)
			to = fwtrace_new_task(core, task, name);
#if FWTRACE_RING
		fwtrace_relock(core, locked_at);
#endif
		core->handle = task;
		switch_stacks(core, to);
		resume_sender(core);
		/* The ring may wrap, and lose the last note that had the priority. */
		if (FWTRACE_RING_FLIGHT_RECORDER)
			fwtrace_repeat_priority(core);
#if FWTRACE_RING
		fwtrace_allow_interrupts(core);
#endif
	}
	fwtrace_unlock(core);
}

FWTRACE_SKIP void fwtrace_task_deleted(const void *task)
{
	fwtrace_sample_task_deleted(task);

	struct fwtrace_core *core = task ? fwtrace_lock() : NULL;

	if (!core)
		return;

	struct fwtrace_task *known = fwtrace_find_task(core, task);

	if (known) {
		keep_name(core, known);
#if FWTRACE_KERNEL
		fwtrace_append(core, known->number, 0, FWTRACE_WIRE_NOTE_TASK_DELETED);
#endif
		known->handle = NULL;
		/* If it was deleted while it was sending, release the console. */
		if (known != core->task && known->stack.muted)
			core->sending = FWTRACE_RING && core->sending ? core->sending - 1 : 0;
	}
	fwtrace_unlock(core);
}

#endif
