/* Ring mode: puts timed events in RAM. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

#include "fwtrace_clock.h"

/*
 * While the hooks do the sending, interrupt handlers may not use the last free blocks. So other
 * code still makes progress when handlers record faster than the console can send.
 */
#define RESERVED_BLOCKS 2

FWTRACE_INLINE bool hooks_send(const struct fwtrace_core *core)
{
	if (FWTRACE_RING_FLIGHT_RECORDER)
		return false;
	return !FWTRACE_RING_STORE_ONLY && !(FWTRACE_TASKS && core->recorder.store_only);
}

FWTRACE_INLINE uint32_t high_word(fwtrace_ticks ticks)
{
	return (uint32_t)((uint64_t)ticks >> 32);
}

/* Keeps the 64-bit time. A 32-bit clock must get here at least once between two wraps. */
FWTRACE_INLINE void set_time(uint32_t *header, fwtrace_ticks time)
{
	if (FWTRACE_CLOCK_BITS == 64)
		header[FWTRACE_WIRE_FIELD_TIME_HIGH] = high_word(time);
	else if (time < header[FWTRACE_WIRE_FIELD_TIME])
		header[FWTRACE_WIRE_FIELD_TIME_HIGH]++;
	header[FWTRACE_WIRE_FIELD_TIME] = (uint32_t)time;
}

FWTRACE_SKIP void fwtrace_close_block(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if (recorder->limit) {
		struct fwtrace_block *block = fwtrace_block_at(core, recorder->head++);

		block->size = (uint16_t)(core->at - block->events);
		recorder->limit = NULL;
	}
}

/* Closes the open block, and opens another if the ring has room. */
FWTRACE_SKIP static void next_block(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t *header = core->header, count = fwtrace_block_count(core), reserved = 0;

	fwtrace_close_block(core);

	uint32_t closed = recorder->head - recorder->cursor.block;

	header[FWTRACE_WIRE_FIELD_DEPTH] = fwtrace_stored_depth(core);
	if (!header[FWTRACE_WIRE_FIELD_LOSS] ||
	    header[FWTRACE_WIRE_FIELD_KEPT] > header[FWTRACE_WIRE_FIELD_DEPTH])
		header[FWTRACE_WIRE_FIELD_KEPT] = header[FWTRACE_WIRE_FIELD_DEPTH] + 1;
	if (hooks_send(core)) {
		/* Handlers use the last quarter during the send. */
		if (closed >= count - RESERVED_BLOCKS - count / 4)
			recorder->must_send = true;
		if (fwtrace_context())
			reserved = RESERVED_BLOCKS;
	}
	if (!recorder->overwrite) {
		if (closed >= count - reserved)
			return;
	} else if (closed == count) {
		fwtrace_discard_oldest(recorder);
	}

	struct fwtrace_block *block = fwtrace_block_at(core, recorder->head);

	block->size = 0;
	block->number = recorder->head;
#if FWTRACE_RING_RETAINED
	block->boot = recorder->boot;
#else
	block->boot = 0;
#endif
#if FWTRACE_RING_CONSOLE_LINES
	block->lines = recorder->lines;
#endif
	header[FWTRACE_WIRE_FIELD_CALLS] = core->calls;
	set_time(header, core->last_clock);
	fwtrace_copy_words(block->header, header, sizeof(block->header));
	header[FWTRACE_WIRE_FIELD_LOSS] = FWTRACE_WIRE_LOSS_NONE;
	core->at = block->events;
	recorder->limit = fwtrace_block_limit(block);
}

FWTRACE_INLINE bool is_full(const struct fwtrace_core *core)
{
	return (uintptr_t)core->at >= (uintptr_t)core->recorder.limit;
}

/* Changing blocks takes long, so it gets a masked period of its own. */
FWTRACE_SKIP void fwtrace_make_room(struct fwtrace_core *core)
{
	fwtrace_allow_interrupts(core);
	if (is_full(core)) {
		next_block(core);
		fwtrace_allow_interrupts(core);
	}
}

FWTRACE_INLINE uint8_t *store_note(uint8_t *at, uint32_t ticks, uintptr_t a, uintptr_t b,
				   uint32_t kind)
{
	fwtrace_store_event(at, FWTRACE_WIRE_EVENT_NOTE | ticks, a, b);
	fwtrace_event_at(at)->kind = (uint16_t)kind;
	return at + FWTRACE_NOTE_SIZE;
}

FWTRACE_SKIP void fwtrace_append(struct fwtrace_core *core, uintptr_t a, uintptr_t b, uint32_t kind)
{
	struct fwtrace_recorder *recorder = &core->recorder;

#if FWTRACE_RING_MIN_NS
	if (core->threshold.count && !core->threshold.is_storing)
		fwtrace_store_pending(core);
#endif
	if (is_full(core)) {
		if (!FWTRACE_RING_SMALL && fwtrace_may_unmask(core))
			fwtrace_make_room(core);
		if (is_full(core)) /* handlers may have used up that room */
			next_block(core);
	}

	fwtrace_ticks ticks = recorder->now - core->last_clock;
	fwtrace_ticks tracer_ticks = recorder->tracer_ticks - recorder->stored_tracer_ticks;

	recorder->stored_tracer_ticks = recorder->tracer_ticks;
	recorder->has_news = true;
	core->last_clock = recorder->now;
	if (!recorder->limit) {
		set_time(core->header, recorder->now);
		core->header[FWTRACE_WIRE_FIELD_LOSS] = FWTRACE_WIRE_LOSS_DROPPED;
		return;
	}

	uint8_t *at = core->at;

	if (tracer_ticks)
		at = store_note(at, 0, high_word(tracer_ticks), (uint32_t)tracer_ticks,
				FWTRACE_WIRE_NOTE_TRACER_TIME);
	if (ticks > FWTRACE_WIRE_TICKS_MAX) {
		set_time(core->header, recorder->now);
		at = store_note(at, 0, high_word(ticks), (uint32_t)ticks, FWTRACE_WIRE_NOTE_TIME);
		ticks = 0;
	}
	core->at = store_note(at, (uint32_t)ticks, a, b, kind);
	if (kind == FWTRACE_APPEND_ENTRY) {
		fwtrace_event_at(at)->head = (uint16_t)(FWTRACE_WIRE_EVENT_ENTRY | ticks);
		core->at = at + FWTRACE_ENTRY_SIZE;
	} else if (kind == FWTRACE_APPEND_EXIT) {
		fwtrace_event_at(at)->head = (uint16_t)(FWTRACE_WIRE_EVENT_EXIT | ticks);
		core->at = at + FWTRACE_HEAD_SIZE;
	}
}

FWTRACE_SKIP void fwtrace_set_field(struct fwtrace_core *core, enum fwtrace_wire_field field,
				    uint32_t value)
{
	fwtrace_append(core, field, value, FWTRACE_WIRE_NOTE_SET);
	core->header[field] = value;
}

__attribute__((__noinline__)) FWTRACE_SKIP void fwtrace_relock(struct fwtrace_core *core,
							       fwtrace_ticks locked_at)
{
	core->saved_mask = fwtrace_mask();
	if (core->recorder.now != locked_at || core->fast_limit)
		core->recorder.now = fwtrace_clock(core);
}

#if !FWTRACE_RING_SMALL
FWTRACE_SKIP void fwtrace_allow_interrupts(struct fwtrace_core *core)
{
	fwtrace_relock(core, fwtrace_suspend_lock(core));
}
#endif

/* Whether the hooks' fast path can record the next event, with nothing else to do. */
FWTRACE_INLINE bool is_plain(const struct fwtrace_core *core)
{
	const struct fwtrace_stack_state *stack = &core->stack;

#if FWTRACE_RING_MIN_NS
	if (core->threshold.ticks || core->threshold.count)
		return false;
#endif
	return core->recorder.has_news &&
	       !((uintptr_t)core->filter | core->paused | core->recorder.must_send | stack->hidden |
		 stack->overflow | stack->overflow_hidden | stack->muted);
}

/* The tracer's time follows an event that was just stored, or it alone could fill the ring. */
FWTRACE_INLINE bool may_store_tracer_time(const struct fwtrace_core *core)
{
#if FWTRACE_RING_MIN_NS
	if (core->threshold.count) /* pending entries come before it */
		return false;
#endif
	return !is_full(core) && core->last_clock == core->recorder.now;
}

/*
 * Reads the clock for the last time. What follows that takes as long whether it stores an event or
 * not, since one measurement serves both cases. The empty asm statements keep branches out of it.
 */
FWTRACE_INLINE void store_tracer_time(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uint16_t nowhere;
	uint8_t *at = core->at;
	fwtrace_ticks most = FWTRACE_WIRE_TICKS_MAX;

	if (!may_store_tracer_time(core)) {
		at = (uint8_t *)&nowhere;
		most = 0;
		core->fast_limit = NULL;
	}
	__asm__ volatile("" : "+r"(at), "+r"(most));
	recorder->tracer_ticks += fwtrace_clock(core) - recorder->now;

	fwtrace_ticks ticks = recorder->tracer_ticks - recorder->stored_tracer_ticks;
	uintptr_t keep = -(uintptr_t)(ticks <= most);

	__asm__ volatile("" : "+r"(keep));
	core->fast_limit = (uint8_t *)((uintptr_t)core->fast_limit & keep);
	ticks &= keep;
	fwtrace_event_at(at)->head = (uint16_t)(FWTRACE_WIRE_EVENT_TRACER | ticks);
	core->at += (ticks != 0) * FWTRACE_HEAD_SIZE;
	recorder->stored_tracer_ticks += ticks;
}

#if FWTRACE_SLOW_COSTS

/*
 * Adds to the tracer's time what a slow hook takes outside the lock, up to the next hook. For a
 * recorded call the host subtracts the fast path's cost, so only the difference is added.
 */
FWTRACE_INLINE void add_slow_cost(struct fwtrace_core *core, unsigned int hook)
{
	struct fwtrace_slow_costs *slow = &core->slow;
	bool is_entry = hook & FWTRACE_HOOK_ENTRY;

	/*
	 * The assembly hooks spend most of the difference before they read the clock, in another
	 * function's time. That evens out only while every hook is slow.
	 */
	if (!hook || (FWTRACE_ASSEMBLY_HOOKS && core->fast_limit))
		return;
	slow->owed += is_entry ? slow->exit : slow->enter;
	if (hook & FWTRACE_HOOK_RECORDED)
		slow->owed -= (int32_t)core->header[is_entry ? FWTRACE_WIRE_FIELD_EXIT_COST :
							       FWTRACE_WIRE_FIELD_ENTER_COST];

	int32_t ticks = slow->owed / FWTRACE_WIRE_COST_SCALE;

	if (ticks < 0) {
		/* The tracer's time must not go back, as it would with a coarse clock. */
		fwtrace_ticks locked = fwtrace_clock(core) - core->recorder.now;

		if (locked < (uint32_t)-ticks)
			ticks = -(int32_t)locked;
	}
	slow->owed -= ticks * FWTRACE_WIRE_COST_SCALE;
	core->recorder.tracer_ticks += (fwtrace_ticks)ticks;
}

#else
#define add_slow_cost(core, hook) ((void)(hook))
#endif

FWTRACE_INLINE void unlock_core(struct fwtrace_core *core, unsigned int hook)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if (core->last_clock == recorder->now)
		fwtrace_allow_interrupts(core); /* storing an event has used up the masked period */
	if (hooks_send(core) && recorder->must_send && !(fwtrace_context() | core->paused))
		fwtrace_send_ring(core, false, FWTRACE_READY_TO_DRAIN);

	core->fast_limit = is_plain(core) ? recorder->limit : NULL;
	add_slow_cost(core, hook);
	store_tracer_time(core);
	fwtrace_unmask(core->saved_mask);
}

#if FWTRACE_SLOW_COSTS
FWTRACE_SKIP void fwtrace_end_hook(struct fwtrace_core *core, unsigned int hook)
{
	unlock_core(core, hook);
}
#endif

FWTRACE_SKIP void fwtrace_unlock(struct fwtrace_core *core)
{
#if FWTRACE_SLOW_COSTS
	fwtrace_end_hook(core, 0);
#else
	unlock_core(core, 0);
#endif
}

FWTRACE_SKIP void fwtrace_poll_clock(void)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (!core || FWTRACE_CLOCK_BITS == 64)
		return;

	/* This runs in every tick of an RTOS, so it leaves the fast path on if it can. */
	uintptr_t state = fwtrace_mask();
	bool is_due = (fwtrace_clock(core) - core->last_clock) >> 29;

	fwtrace_unmask(state);
	if (is_due)
		fwtrace_note(FWTRACE_WIRE_NOTE_TIME, 0, 0);
}

#endif
