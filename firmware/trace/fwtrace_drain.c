/*
 * Ring mode: decides what to send next, and hands it to the transport a unit at a time.
 *
 * A sender holds no lock. It copies the cursor, sends one unit, and stores the cursor only if no
 * one else has moved it. So when a sender is preempted, another carries on from the same place.
 * The unit that was cut short is sent again, and the host ignores a repeat.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING

#include "fwtrace_clock.h"

/* Only fwtrace_try_drain() needs it, so a port without it must link even if nothing is dropped. */
#pragma weak fwtrace_port_can_write

/* These are repeated after so many units, for a host that joins late. */
#define UNITS_PER_NOTICE    1024
#define UNITS_PER_TASK_NAME 32

FWTRACE_INLINE bool is_before(uint32_t block, uint32_t other)
{
	return (int32_t)(block - other) < 0;
}

FWTRACE_INLINE bool is_present_boot(const struct fwtrace_recorder *recorder)
{
#if FWTRACE_RING_RETAINED
	return recorder->announced_boot == recorder->boot;
#else
	(void)recorder;
	return true;
#endif
}

FWTRACE_INLINE void send_notice_line(struct fwtrace_core *core, unsigned int due)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	const struct fwtrace_identity *identity = core->ring.identities;
	const char *kind = FWTRACE_WIRE_NOTICE_RUNNING;

#if FWTRACE_RING_RETAINED
	identity += recorder->announced_boot % FWTRACE_BOOTS;
	if (recorder->start_due && fwtrace_core_number() == 0)
		kind = FWTRACE_WIRE_NOTICE_START;
	recorder->start_due &= due > 1;
#endif
	fwtrace_send_identity(identity, due > 1 ? NULL : kind);
	recorder->notices_due = (uint8_t)(due - 1);
}

#if FWTRACE_RING_RETAINED
/* The first block from `block` on that is another boot's, or `end`. No unit spans two boots. */
FWTRACE_INLINE uint32_t end_of_boot(struct fwtrace_core *core, uint32_t block, uint32_t end)
{
	/* A unit reaches into a few blocks at most, so there is no need to look further. */
	for (uint32_t ahead = 0; is_before(block, end) && ahead < FWTRACE_BLOCKS_MIN;
	     ahead++, block++)
		if (fwtrace_block_at(core, block)->boot != core->recorder.announced_boot)
			break;
	return block;
}

/* If the next block begins a boot, and the boot before has been ended, makes its notice due. */
FWTRACE_INLINE void begin_boot(struct fwtrace_core *core, uint32_t end)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	struct fwtrace_cursor *cursor = &recorder->cursor;
	uintptr_t state = fwtrace_mask();
	uint16_t boot = fwtrace_block_at(core, cursor->block)->boot;

	if (is_before(cursor->block, end) && boot != recorder->announced_boot &&
	    !recorder->mid_flush) {
		recorder->announced_boot = boot;
		recorder->start_due = true;
		recorder->notices_due = FWTRACE_NOTICE_LINES;
		cursor->number = (cursor->number | 0xffff) + 1;
	}
	fwtrace_unmask(state);
}
#endif

/* Sends events from the blocks before `end`. With none left, sends the unit that ends a flush. */
#if FWTRACE_RING_SMALL && FWTRACE_RTT
FWTRACE_INLINE void send_events(struct fwtrace_core *core, uint32_t end)
{
	struct fwtrace_cursor *cursor = &core->recorder.cursor;
	/* No other sender can get in, so there is no need for a copy of the cursor. */
	uintptr_t state = fwtrace_mask();
	bool sent = fwtrace_send_unit(core, cursor, end, !is_before(cursor->block, end));
	uint32_t number = cursor->number += sent;

	if (sent && number % UNITS_PER_NOTICE == 0)
		core->recorder.notices_due = FWTRACE_NOTICE_LINES;
	fwtrace_unmask(state);
	if (sent && number % UNITS_PER_TASK_NAME == 0)
		fwtrace_repeat_task_name(core, number / UNITS_PER_TASK_NAME);
}
#else
FWTRACE_INLINE void send_events(struct fwtrace_core *core, uint32_t end)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	struct fwtrace_cursor cursor;
	uintptr_t state = fwtrace_mask();

	fwtrace_copy_words(&cursor, &recorder->cursor, sizeof(cursor));
	/* Every sender stops at the same place, so a unit that is sent twice is the same twice. */
	if (!is_before(cursor.block, recorder->send_end))
		recorder->send_end = is_before(cursor.block, end) ? end : cursor.block;
	end = recorder->send_end;
	fwtrace_unmask(state);
#if FWTRACE_RING_RETAINED
	end = end_of_boot(core, cursor.block, end);
#endif

	uint32_t number = cursor.number;
	bool last = cursor.block == end;

	if (!fwtrace_send_unit(core, &cursor, end, last))
		return;
	state = fwtrace_mask();
	if (recorder->cursor.number == number) {
		/* Blocks may have been discarded meanwhile, and the cursor moved on with them. */
		if (!is_before(cursor.block, recorder->cursor.block))
			fwtrace_copy_words(&recorder->cursor, &cursor, sizeof(cursor));
		recorder->cursor.number = ++number;
#if FWTRACE_RING_RETAINED
		recorder->mid_flush = !last;
#endif
		if (number % UNITS_PER_NOTICE == 0)
			recorder->notices_due = FWTRACE_NOTICE_LINES;
	}
	fwtrace_unmask(state);
	if (number % UNITS_PER_TASK_NAME == 0)
		fwtrace_repeat_task_name(core, number / UNITS_PER_TASK_NAME);
}
#endif

/* Runs with interrupts unmasked, so handlers may add to the ring. It reads only closed blocks. */
FWTRACE_SKIP static void send_blocks(struct fwtrace_core *core, uint32_t end, bool last,
				     fwtrace_ready_fn *ready)
{
	volatile struct fwtrace_recorder *recorder = &core->recorder;
	bool is_closing = false;

	while ((!FWTRACE_RTT && !ready) || ready(FWTRACE_UNIT_MAX)) {
#if FWTRACE_RING_RETAINED
		begin_boot(core, end);
#endif

		unsigned int due = recorder->notices_due;
		bool has_events = is_before(recorder->cursor.block, end);

		if (due) {
			send_notice_line(core, due);
		} else if (is_present_boot(&core->recorder) && fwtrace_send_task_name(core)) {
			continue;
		} else if (has_events || is_closing) {
			send_events(core, end);
			if (!has_events)
				break;
		} else if (last) {
			recorder->notices_due = FWTRACE_NOTICE_LINES;
			is_closing = true;
		} else {
			break;
		}
	}
}

/* Closes the open block. What is recorded from now on waits for the next send. */
FWTRACE_INLINE void close_for_sending(struct fwtrace_core *core)
{
	fwtrace_close_block(core);
	core->recorder.has_news = core->header[FWTRACE_WIRE_FIELD_LOSS] != 0;
}

FWTRACE_SKIP void fwtrace_send_ring(struct fwtrace_core *core, bool last, fwtrace_ready_fn *ready)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t muted = core->stack.muted, sender = core->header[FWTRACE_WIRE_FIELD_SENDER];
	uint32_t self = fwtrace_context() + 1;

	if (muted == self)
		return; /* called by the console's own code */
	core->stack.muted = self;
	if (FWTRACE_RTT && ready == FWTRACE_READY_TO_DRAIN && !ready(FWTRACE_UNIT_MAX)) {
		core->stack.muted = muted;
		return;
	}
	core->sending++;
	fwtrace_allow_interrupts(core);
	fwtrace_note_threshold(core);
	fwtrace_set_sender(core);
	close_for_sending(core);
	/* A flush sends the ring as it is now. An idle drain may be preempted for any time. */
	if (FWTRACE_RING_FLIGHT_RECORDER && last)
		recorder->overwrite = false;

	uint32_t end = recorder->head;

	fwtrace_suspend_lock(core);
	fwtrace_check_clock();
	/* A host that reads a flight recorder may have seen nothing before. */
	for (uint32_t i = FWTRACE_TASKS; FWTRACE_RING_FLIGHT_RECORDER && last && i; i--)
		fwtrace_repeat_task_name(core, i);
	send_blocks(core, end, last, ready);
	fwtrace_lock();

	bool has_news = recorder->has_news;

	if (FWTRACE_RING_FLIGHT_RECORDER)
		recorder->overwrite = true;
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, sender);
	recorder->has_news = has_news;
	recorder->must_send = false;
	core->stack.muted = muted;
	core->sending -= core->sending != 0;
	fwtrace_allow_interrupts(core);
}

/* With an RTOS, a firmware that drains the ring when it is idle does not want tasks to send. */
FWTRACE_INLINE void stop_hooks_sending(struct fwtrace_core *core)
{
	if (FWTRACE_TASKS) {
		core->recorder.store_only = true;
		core->recorder.must_send = false;
	}
}

FWTRACE_SKIP void fwtrace_store_only(void)
{
	fwtrace_send_samples(FWTRACE_SEND_NOTHING);

	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		stop_hooks_sending(core);
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_drain(void)
{
	fwtrace_send_samples(FWTRACE_SEND_WAITING);

	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		stop_hooks_sending(core);
		if (fwtrace_has_unsent(core))
			fwtrace_send_ring(core, false, FWTRACE_READY_TO_DRAIN);
		fwtrace_unlock(core);
	}
}

/*
 * This may run once for each line, so it leaves no notes in the ring. Its time counts as the
 * tracer's, unless traced code interrupts it.
 */
FWTRACE_SKIP bool fwtrace_try_drain(void)
{
	bool has_no_samples = fwtrace_send_samples(FWTRACE_SEND_IF_READY);
	struct fwtrace_core *core = fwtrace_lock();

	if (!core)
		return has_no_samples;

	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t muted = core->stack.muted;

	stop_hooks_sending(core);
	if (!core->sending && fwtrace_has_unsent(core)) {
		if (recorder->cursor.block == recorder->head) {
			if (core->header[FWTRACE_WIRE_FIELD_LOSS]) /* opens a block that reports it
								    */
				fwtrace_append(core, 0, 0, FWTRACE_WIRE_NOTE_TIME);
			fwtrace_note_threshold(core);
			close_for_sending(core);
		}
		core->sending++;
		core->stack.muted = fwtrace_context() + 1;

		uint32_t end = recorder->head;
		fwtrace_ticks locked_at = fwtrace_suspend_lock(core);

#if FWTRACE_RTT
		send_blocks(core, end, false, fwtrace_rtt_has_room);
#elif FWTRACE_ITM
		send_blocks(core, end, false, fwtrace_itm_is_ready);
#else
		send_blocks(core, end, false, fwtrace_port_can_write);
#endif
		fwtrace_relock(core, locked_at);
		core->stack.muted = muted;
		core->sending -= core->sending != 0;
	}

	bool is_empty = !fwtrace_has_unsent(core);

	fwtrace_unlock(core);
	return is_empty && has_no_samples;
}

FWTRACE_SKIP void fwtrace_flush(void)
{
	fwtrace_send_samples(FWTRACE_SEND_FLUSH);

	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_store_totals(core);
		/* A full ring has no room for the block that says how much was dropped. */
		if (!core->recorder.limit)
			fwtrace_send_ring(core, false, FWTRACE_READY_TO_FLUSH);
		fwtrace_send_ring(core, true, FWTRACE_READY_TO_FLUSH);
		fwtrace_unlock(core);
	}
}

#endif
