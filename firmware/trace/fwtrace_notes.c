/* Ring mode: marks, values, heap calls, sleep and crash dumps, stored as notes among the calls. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

/*
 * Copies the name into TEXT notes of four bytes each, then adds the note itself. A pointer would
 * not do: a later boot stage may send the ring, when this image is gone.
 *
 * Interrupts are let in between the pieces. If another name gets in too, this one starts again,
 * and keeps them out by pausing the core.
 */
FWTRACE_SKIP void fwtrace_named_note(struct fwtrace_core *core, const char *name, uintptr_t value,
				     uint32_t kind)
{
	if (fwtrace_may_unmask(core))
		fwtrace_make_room(core);

	uint8_t turn = ++core->recorder.name_turn;
	uint32_t piece = 0, pauses = 0;
	unsigned int length = 0;

	while (name && length < FWTRACE_NAME_MAX && name[length]) {
		piece |= (uint32_t)(uint8_t)name[length]
			 << length % FWTRACE_WIRE_NAME_PIECE_SIZE * 8;
		if (++length % FWTRACE_WIRE_NAME_PIECE_SIZE && name[length])
			continue;
		fwtrace_append(core, (length - 1) / FWTRACE_WIRE_NAME_PIECE_SIZE, piece,
			       FWTRACE_WIRE_NOTE_TEXT);
		piece = 0;
		if (fwtrace_may_unmask(core))
			fwtrace_make_room(core);
		if (core->recorder.name_turn != turn) {
			turn = ++core->recorder.name_turn;
			pauses = 1;
			core->paused++;
			length = 0;
		}
	}
	core->paused++;
	fwtrace_append(core, length, value, kind);
	core->paused -= 1 + pauses;
}

FWTRACE_SKIP void fwtrace_note(uint32_t kind, uintptr_t a, uintptr_t b)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_append(core, a, b, kind);
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_note4(uint32_t kind, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_append(core, c, d, FWTRACE_WIRE_NOTE_OPERANDS);
		core->paused++; /* keeps interrupts out from between the two */
		fwtrace_append(core, a, b, kind);
		core->paused--;
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_note_name(uint32_t kind, const char *name, uintptr_t b)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_named_note(core, name, b, kind);
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_mark(const char *name)
{
	fwtrace_note_name(FWTRACE_WIRE_NOTE_MARK, name, FWTRACE_WIRE_MARK_POINT);
}

FWTRACE_SKIP void fwtrace_span_begin(const char *name)
{
	fwtrace_note_name(FWTRACE_WIRE_NOTE_MARK, name, FWTRACE_WIRE_MARK_SPAN_BEGIN);
}

FWTRACE_SKIP void fwtrace_span_end(const char *name)
{
	fwtrace_note_name(FWTRACE_WIRE_NOTE_MARK, name, FWTRACE_WIRE_MARK_SPAN_END);
}

FWTRACE_SKIP void fwtrace_value(const char *name, long value)
{
	fwtrace_note_name(FWTRACE_WIRE_NOTE_VALUE, name, fwtrace_fold_sign(value));
}

FWTRACE_SKIP void fwtrace_allocated(const void *block, size_t size, uintptr_t caller)
{
	fwtrace_note4(FWTRACE_WIRE_NOTE_ALLOCATED, (uintptr_t)block, size, caller, 0);
}

FWTRACE_SKIP void fwtrace_freed(const void *block)
{
	if (block)
		fwtrace_note(FWTRACE_WIRE_NOTE_FREED, (uintptr_t)block, 0);
}

FWTRACE_SKIP void fwtrace_sleep_begin(void)
{
	fwtrace_note(FWTRACE_WIRE_NOTE_SLEEP, 1, 0);
}

FWTRACE_SKIP void fwtrace_sleep_end(void)
{
	fwtrace_note(FWTRACE_WIRE_NOTE_SLEEP, 0, 0);
}

FWTRACE_SKIP void fwtrace_record_crash(struct fwtrace_core *core, const char *reason,
				       const struct fwtrace_register *registers, size_t count)
{
	fwtrace_release_console(core); /* a send that the crash interrupted never resumes */
	core->paused++;
	core->recorder.overwrite = true;
	fwtrace_note_threshold(core);
	fwtrace_named_note(core, reason, core->stack.overflow + core->stack.overflow_hidden,
			   FWTRACE_WIRE_NOTE_CRASH);
	for (; count; count--, registers++)
		fwtrace_named_note(core, registers->name, registers->value,
				   FWTRACE_WIRE_NOTE_REGISTER);
	for (const struct fwtrace_call *call = core->top; call->callee; call--)
		fwtrace_append(core, call->callee, call->site, FWTRACE_WIRE_NOTE_STACK_FRAME);
	fwtrace_record_tasks(core);
}

FWTRACE_SKIP void fwtrace_fault_entered(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		/* No exit hook runs here, so subtract a hook's cost as the host does at an exit. */
		core->recorder.tracer_ticks +=
			core->header[FWTRACE_WIRE_FIELD_EXIT_COST] / FWTRACE_WIRE_COST_SCALE;
		fwtrace_set_sender(core);
		/* Not fwtrace_unlock(), which might start to send. */
		fwtrace_suspend_lock(core);
	}
}

FWTRACE_SKIP void fwtrace_crash(const char *reason, const struct fwtrace_register *registers,
				size_t count)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_record_crash(core, reason, registers, count);
		fwtrace_unlock(core);
	}
}

#endif
