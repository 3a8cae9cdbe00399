/* Ring mode: puts timed events in RAM. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

#include "fwtrace_clock.h"

/*
 * Interrupt handlers may not use the last free blocks, so that other code still makes progress when
 * handlers record faster than the console can send.
 */
#define RESERVED_BLOCKS 2
/* A streaming ring is sent when it is this full. Handlers use the rest during the send. */
#define SEND_AT_BLOCKS (FWTRACE_BLOCKS - RESERVED_BLOCKS - FWTRACE_BLOCKS / 4)

FWTRACE_SKIP void fwtrace_close_block(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if (recorder->limit) {
		fwtrace_block_at(core, recorder->head++)->end = core->at;
		recorder->limit = NULL;
	}
}

FWTRACE_INLINE bool open_block(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t *header = core->header;
	uint32_t closed = recorder->head - recorder->tail;

	header[FWTRACE_WIRE_FIELD_DEPTH] = fwtrace_depth(core);
	if (!header[FWTRACE_WIRE_FIELD_LOSS] ||
	    header[FWTRACE_WIRE_FIELD_KEPT] > header[FWTRACE_WIRE_FIELD_DEPTH])
		header[FWTRACE_WIRE_FIELD_KEPT] = header[FWTRACE_WIRE_FIELD_DEPTH] + 1;
	if (!FWTRACE_RING_FLIGHT_RECORDER && closed >= SEND_AT_BLOCKS)
		recorder->nearly_full = true;
	if (!recorder->overwrite) {
		if (closed >= FWTRACE_BLOCKS - (fwtrace_context() ? RESERVED_BLOCKS : 0)) {
			header[FWTRACE_WIRE_FIELD_LOSS] = FWTRACE_WIRE_LOSS_DROPPED;
			return false;
		}
	} else if (closed == FWTRACE_BLOCKS) {
		fwtrace_discard_oldest(recorder);
	}

	struct fwtrace_block *block = fwtrace_block_at(core, recorder->head);

	header[FWTRACE_WIRE_FIELD_CALLS] = core->calls;
	header[FWTRACE_WIRE_FIELD_TIME] = core->last_clock - recorder->tracer_ticks;
	fwtrace_copy_fields(block->header, header, FWTRACE_WIRE_FIELDS);
	header[FWTRACE_WIRE_FIELD_LOSS] = FWTRACE_WIRE_LOSS_NONE;
#if FWTRACE_RING_RETAINED
	block->boot = recorder->boot;
#endif
#if FWTRACE_RING_CONSOLE_LINES
	block->lines = recorder->lines;
#endif
	core->at = block->events;
	recorder->limit = fwtrace_block_limit(block);
	return true;
}

FWTRACE_SKIP void fwtrace_append(struct fwtrace_core *core, uintptr_t a, uintptr_t b, uint32_t head)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if ((uintptr_t)core->at >= (uintptr_t)recorder->limit)
		fwtrace_close_block(core);
	if (recorder->limit || open_block(core)) {
		uint32_t ticks = recorder->now - core->last_clock;
		uint8_t *at = core->at;

		/* Reprogramming SysTick can make the clock go backwards. */
		if (FWTRACE_CLOCK_SYSTICK && (int32_t)ticks < 0) {
			recorder->tracer_ticks += ticks;
			ticks = 0;
		}
		if (ticks > (head >= FWTRACE_EVENT_NOTE ? 0 : FWTRACE_TICKS_MAX)) {
			at = fwtrace_store_event(at, FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_TIME), 0,
						 ticks);
			ticks = 0;
		}
		core->at = fwtrace_store_event(at, head | ticks, a, b);
		if (head == FWTRACE_EVENT_EXIT)
			core->at = at + FWTRACE_EXIT_SIZE;
	}
	core->last_clock = recorder->now;
}

FWTRACE_SKIP void fwtrace_set_field(struct fwtrace_core *core, enum fwtrace_wire_field field,
				    uint32_t value)
{
	fwtrace_append(core, field, value, FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_SET));
	core->header[field] = value;
}

FWTRACE_SKIP void fwtrace_unlock(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	const struct fwtrace_stack_state *stack = &core->stack;

	if (!FWTRACE_RING_FLIGHT_RECORDER && recorder->nearly_full &&
	    !(fwtrace_context() | core->paused))
		fwtrace_send_ring(core, false);
	core->fast_limit = NULL;
	if (!((uintptr_t)core->filter | core->paused | recorder->nearly_full | stack->hidden |
	      stack->overflow | stack->overflow_hidden | stack->muted))
		core->fast_limit = recorder->limit;

	uint32_t tracer_ticks = fwtrace_clock(core) - recorder->now;

	recorder->tracer_ticks += tracer_ticks;
	core->last_clock += tracer_ticks;
	fwtrace_unmask(core->saved_mask);
}

/* An empty function as the compiler would instrument it, for measuring the hooks' cost. */
__attribute__((noinline)) FWTRACE_SKIP static void empty_function(void)
{
	__cyg_profile_func_enter((void *)(uintptr_t)empty_function, __builtin_return_address(0));
	__cyg_profile_func_exit((void *)(uintptr_t)empty_function, __builtin_return_address(0));
}

/*
 * Records the clock's rate and the hooks' cost, and unlocks the core. The cost is measured by
 * running the real hooks on a scratch buffer and a scratch shadow stack.
 */
FWTRACE_SKIP static void set_rate(struct fwtrace_core *core, uint32_t clock_hz)
{
	struct fwtrace_call *top = core->top, stack[2];
	uint8_t *at = core->at;
	uint32_t last = core->last_clock, calls = core->calls, muted = core->stack.muted;
	uint32_t enter_cost = 0, exit_cost = 0;
	struct {
		struct fwtrace_event enter;
		uint16_t exit;
	} events[2];

	stack->site = 0;
	stack->sp = UINTPTR_MAX;
	stack->context = fwtrace_context();
	core->stack.muted = (uint32_t)stack->context + 1; /* disables the slow path */
	core->fast_limit = (uint8_t *)(events + 2);
	for (unsigned int trial = 0; trial <= FWTRACE_WIRE_COST_SCALE; trial++) {
		events[1].enter.head = events[1].exit = 0;
		core->top = stack;
		core->at = (uint8_t *)events;
		core->last_clock = fwtrace_clock(core);
		empty_function();
		empty_function();
		/* The first trial only warms the caches. The sum of the rest is the scaled cost. */
		if (trial) {
			enter_cost += events[1].enter.head & FWTRACE_TICKS_MAX;
			exit_cost += events[1].exit;
		}
	}
	core->top = top;
	core->at = at;
	core->last_clock = last;
	core->calls = calls;
	core->stack.muted = muted;
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_RATE, clock_hz);
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_ENTER_COST, enter_cost);
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_EXIT_COST, exit_cost);
	fwtrace_unlock(core);
}

FWTRACE_SKIP void fwtrace_set_clock_rate(uint32_t clock_hz)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core)
		set_rate(core, clock_hz);
}

FWTRACE_SKIP void fwtrace_poll_clock(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		if ((core->recorder.now - core->last_clock) >> 29)
			fwtrace_append(core, 0, 0, FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_TIME));
		fwtrace_unlock(core);
	}
}

/* Starts tracing on the calling core. `kind` is the notice to send: "start" or "moved". */
FWTRACE_INLINE bool start(const char *kind, uint32_t clock_hz)
{
	unsigned int number = fwtrace_core_number();

	if (number >= FWTRACE_TRACED_CORES)
		return false;

	struct fwtrace_core *core = &fwtrace_cores[number];
	bool adopted = false;

#if FWTRACE_RING_RETAINED
	(void)kind;
	adopted = fwtrace_adopt_ring(core);
#else
	core->self = NULL;
	fwtrace_clear(core, &core->filter);
	if (number == 0)
		fwtrace_announce(kind);
#endif
	fwtrace_start_clock(core);
	fwtrace_reset_core(core);
	core->last_clock = core->recorder.now;
	if (FWTRACE_RING_FLIGHT_RECORDER || FWTRACE_RING_RETAINED)
		core->recorder.overwrite = FWTRACE_RING_FLIGHT_RECORDER;
	set_rate(core, clock_hz);
	return adopted;
}

FWTRACE_SKIP bool fwtrace_start(uint32_t clock_hz)
{
	return start(FWTRACE_WIRE_NOTICE_START, clock_hz);
}

FWTRACE_SKIP void fwtrace_relocated(void)
{
	struct fwtrace_core *core;

	fwtrace_flush();
	core = fwtrace_lock();
	if (!core) {
		/* The tracer's state has moved too, or been cleared: start again. */
		start(FWTRACE_WIRE_NOTICE_MOVED, fwtrace_cores[0].header[FWTRACE_WIRE_FIELD_RATE]);
		return;
	}
#if FWTRACE_RING_RETAINED
	fwtrace_identify(core->ring.identities[core->recorder.boot % FWTRACE_BOOTS]);
#endif
	if (fwtrace_claim_console(core)) {
		fwtrace_set_sender(core);
		fwtrace_unlock(core);
		fwtrace_announce(FWTRACE_WIRE_NOTICE_MOVED);
		fwtrace_lock();
		fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, 0);
		fwtrace_release_console(core);
	}
	fwtrace_unlock(core);
}

#endif
