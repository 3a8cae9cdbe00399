/* Ring mode: marks, spans and crash dumps. They are stored as notes, in order with the calls. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

/*
 * Copies the name into TEXT notes of four bytes each, then adds the note itself. A pointer would
 * not do: a later boot stage may send the ring, when this image is gone.
 */
FWTRACE_SKIP void fwtrace_named_note(struct fwtrace_core *core, const char *name, uintptr_t value,
				     uint32_t head)
{
	uint32_t piece = 0;
	unsigned int length = 0;

	while (name && length < FWTRACE_NAME_MAX && name[length]) {
		piece |= (uint32_t)(uint8_t)name[length]
			 << length % FWTRACE_WIRE_NAME_PIECE_SIZE * 8;
		if (++length % FWTRACE_WIRE_NAME_PIECE_SIZE == 0 || !name[length]) {
			fwtrace_append(core, (length - 1) / FWTRACE_WIRE_NAME_PIECE_SIZE, piece,
				       FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_TEXT));
			piece = 0;
		}
	}
	fwtrace_append(core, length, value, head);
}

FWTRACE_SKIP static void mark(const char *name, uintptr_t kind)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_named_note(core, name, kind, FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_MARK));
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_mark(const char *name)
{
	mark(name, FWTRACE_WIRE_MARK_POINT);
}

FWTRACE_SKIP void fwtrace_span_begin(const char *name)
{
	mark(name, FWTRACE_WIRE_MARK_SPAN_BEGIN);
}

FWTRACE_SKIP void fwtrace_span_end(const char *name)
{
	mark(name, FWTRACE_WIRE_MARK_SPAN_END);
}

FWTRACE_SKIP void fwtrace_record_crash(struct fwtrace_core *core, const char *reason,
				       const struct fwtrace_register *registers, size_t count)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	/* A send that the crash interrupted never resumes. Drop its block, which is partly sent. */
	if (core->sending && recorder->tail != recorder->head)
		fwtrace_discard_oldest(recorder);
	fwtrace_release_console(core);
	core->paused++;
	recorder->overwrite = true;
	fwtrace_named_note(core, reason, core->stack.overflow + core->stack.overflow_hidden,
			   FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_CRASH));
	for (; count; count--, registers++)
		fwtrace_named_note(core, registers->name, registers->value,
				   FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_REGISTER));
	for (const struct fwtrace_call *call = core->top; call->callee; call--)
		fwtrace_append(core, call->callee, call->site,
			       FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_STACK_FRAME));
}

FWTRACE_SKIP void fwtrace_fault_entered(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		uint32_t ticks = core->recorder.now - core->last_clock;
		uint32_t cost =
			core->header[FWTRACE_WIRE_FIELD_EXIT_COST] / FWTRACE_WIRE_COST_SCALE;

		/* No exit hook runs here, so subtract a hook's cost as the host does at an exit. */
		core->recorder.now -= cost < ticks ? cost : ticks;
		fwtrace_set_sender(core);
		core->fast_limit = NULL;
		/* Not fwtrace_unlock(), which might start to send. */
		fwtrace_unmask(core->saved_mask);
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
