/*
 * Ring mode: takes over the ring of an earlier boot or stage, from RAM that start-up leaves alone.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_RING_RETAINED

FWTRACE_INLINE bool is_element(const void *pointer, const void *array, size_t count, size_t size)
{
	uintptr_t offset = (uintptr_t)pointer - (uintptr_t)array;

	return offset < count * size && offset % size == 0;
}

FWTRACE_INLINE bool is_in_block(const uint8_t *at, const struct fwtrace_block *block)
{
	return is_element(at, block->events, sizeof(block->events) / 2 + 1, 2);
}

FWTRACE_INLINE bool has_valid_stack(struct fwtrace_core *core)
{
	const struct fwtrace_call *calls = core->calls_outside_tasks;

#if FWTRACE_TASKS
	if (is_element(core->task, core->tasks, FWTRACE_TASKS, sizeof(*core->task)))
		calls = core->task->calls;
#endif
	return !calls->callee && core->end == calls + FWTRACE_STACK_DEPTH &&
	       is_element(core->top, calls, 1 + FWTRACE_STACK_DEPTH, sizeof(*calls));
}

/* A faded bool may hold any byte, which C does not allow for. */
FWTRACE_INLINE void mend_flag(bool *flag)
{
	*flag = *(const volatile unsigned char *)flag != 0;
}

/* Single bits of RAM can decay over a reset, so check every pointer as well as the magic number. */
FWTRACE_SKIP static bool is_valid(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	const struct fwtrace_block *open = fwtrace_block_at(core, recorder->head);

	if (core->ring.owner != fwtrace_owner_of(core) || !has_valid_stack(core) ||
	    recorder->head - recorder->cursor.block > fwtrace_block_count(core) - !!recorder->limit)
		return false;
	if (recorder->limit &&
	    (recorder->limit != fwtrace_block_limit(open) || !is_in_block(core->at, open)))
		return false;
#if FWTRACE_RING_MIN_NS
	if (core->threshold.count > FWTRACE_STACK_DEPTH)
		return false;
	core->threshold.is_storing = false;
#endif
	mend_flag(&recorder->has_news);
	mend_flag(&recorder->overwrite);
	mend_flag(&recorder->start_due);
	mend_flag(&recorder->mid_flush);
	mend_flag(&recorder->cursor.is_loaded);
	recorder->store_only = false;
	recorder->notices_due = FWTRACE_NOTICE_LINES * (recorder->notices_due != 0);
#if !FWTRACE_RTT
	recorder->cursor.flags &= FWTRACE_WIRE_LINE_FULL;
	if (recorder->cursor.offset > FWTRACE_BLOCK_SIZE || recorder->cursor.offset % 2)
		return false;
#endif
	return true;
}

/* Ends the earlier boot's part of the ring. Returns whether it holds any unsent events. */
FWTRACE_SKIP static bool finish_earlier_boot(struct fwtrace_core *core, bool was_running)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if (was_running && !core->paused) {
		recorder->now = core->last_clock;
		recorder->tracer_ticks = recorder->stored_tracer_ticks;
		fwtrace_store_task_names(core);
		fwtrace_record_crash(core, "reset", NULL, 0);
	}
	if (!fwtrace_has_unsent(core))
		return false;
	fwtrace_close_block(core);
	recorder->boot++;
	while (recorder->cursor.block != recorder->head &&
	       (uint16_t)(recorder->boot - fwtrace_block_at(core, recorder->cursor.block)->boot) >=
		       FWTRACE_BOOTS)
		fwtrace_discard_oldest(recorder);
	return true;
}

FWTRACE_SKIP bool fwtrace_adopt_ring(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uintptr_t state = fwtrace_mask();
	bool was_running = core->self == core;

	core->self = NULL;

	bool adopted = is_valid(core) && finish_earlier_boot(core, was_running);

	if (adopted) {
		core->calls = 0;
		recorder->must_send = false; /* the console may not work yet */
		recorder->send_end = recorder->cursor.block;
		recorder->stored_tracer_ticks = recorder->tracer_ticks;
	} else {
		fwtrace_clear(core, &core->filter);
		recorder->announced_boot = (uint16_t)-1;
	}
	fwtrace_identify(&core->ring.identities[recorder->boot % FWTRACE_BOOTS]);
	fwtrace_unmask(state);
	return adopted;
}

FWTRACE_SKIP void fwtrace_hand_over(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_note_threshold(core);
		fwtrace_store_task_names(core);
		core->self = NULL;
		fwtrace_unmask(core->saved_mask);
	}
}

#endif
