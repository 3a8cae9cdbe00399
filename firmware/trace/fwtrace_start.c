/* Ring mode: starts the ring, measures the hooks' cost, and follows a relocation. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

#include "fwtrace_clock.h"

#define IN_CORE(member) offsetof(struct fwtrace_core, member)

FWTRACE_SKIP void fwtrace_describe_ring(struct fwtrace_core *core)
{
	/* In the order of enum fwtrace_wire_ring_word. */
	static const uint32_t layout[] = {
		FWTRACE_WIRE_RING_SECOND_WORD,
		IN_CORE(ring),
		sizeof(void *),
		IN_CORE(recorder.head),
		IN_CORE(ring.blocks),
		FWTRACE_BLOCK_SIZE,
		FWTRACE_BOOTS,
#if FWTRACE_RING_MIN_NS
		IN_CORE(threshold),
#else
		0,
#endif
		FWTRACE_TASKS,
#if FWTRACE_TASKS
		IN_CORE(tasks),
		sizeof(struct fwtrace_task),
		offsetof(struct fwtrace_task, name),
#endif
	};
	uint32_t *descriptor = core->ring.descriptor;

	fwtrace_copy_words(descriptor + FWTRACE_WIRE_RING_LAYOUT, layout, sizeof(layout));
	descriptor[FWTRACE_WIRE_RING_BLOCK_COUNT] = fwtrace_block_count(core);
	descriptor[FWTRACE_WIRE_RING_ADDRESS] = (uint32_t)(uintptr_t)core;
	descriptor[FWTRACE_WIRE_RING_CORE] = fwtrace_core_number();
	/* Not in the table, or the table itself would pass for a ring in a dump of the flash. */
	descriptor[FWTRACE_WIRE_RING_MAGIC] = FWTRACE_WIRE_RING_FIRST_WORD;
#if FWTRACE_RING_RETAINED
	core->ring.owner = fwtrace_owner_of(core);
#endif
}

__attribute__((__noinline__)) FWTRACE_SKIP void fwtrace_empty_function(void)
{
	void *self = (void *)(uintptr_t)fwtrace_empty_function;

	__cyg_profile_func_enter(self, __builtin_return_address(0));
	__cyg_profile_func_exit(self, __builtin_return_address(0));
}

#if FWTRACE_SLOW_COSTS

/* A filter that passes nothing. It notes when each hook ran. */
FWTRACE_SKIP static bool stamp_hook(struct fwtrace_core *core, uintptr_t callee, bool entering)
{
	(void)callee;
	(void)entering;
	core->slow.stamps[core->slow.stamp_count++ % 4] =
		(uint32_t)(core->recorder.now - core->recorder.tracer_ticks);
	return false;
}

/* Times the hooks of two calls in each trial, and lets interrupts in between trials. */
FWTRACE_INLINE void measure_slow_costs(struct fwtrace_core *core)
{
	fwtrace_empty_fn *empty_function = fwtrace_empty_function_of(core);
	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t enter_cost = 0, exit_cost = 0, *stamps = core->slow.stamps;

	core->slow.enter = core->slow.exit = 0;
	for (unsigned int trial = 0; trial <= FWTRACE_WIRE_COST_SCALE; trial++) {
		fwtrace_relock(core, fwtrace_suspend_lock(core));

		uintptr_t saved_mask = core->saved_mask;
		fwtrace_ticks charged = recorder->now - recorder->tracer_ticks;
		fwtrace_filter_fn *filter = core->filter;

		core->slow.owed = 0;
		core->slow.stamp_count = 0;
		core->filter = stamp_hook;
		core->fast_limit = NULL;
		core->paused++; /* keeps the hooks from sending */
		empty_function();
		empty_function();
		core->paused--;
		core->filter = filter;
		/* The first trial only warms the caches. While sending, hooks are ignored. */
		if (trial && core->slow.stamp_count == 4) {
			enter_cost += stamps[2] - stamps[1];
			exit_cost += stamps[3] - stamps[2];
		}
		core->saved_mask = saved_mask;
		recorder->now = fwtrace_clock(core);
		recorder->tracer_ticks = recorder->now - charged;
	}
	core->slow.enter = (int32_t)enter_cost;
	core->slow.exit = (int32_t)exit_cost;
}

#else
#define measure_slow_costs(core) ((void)0)
#endif

/*
 * Records the clock's rate and the hooks' cost, and unlocks the core. The cost is measured by
 * running the real hooks on a scratch buffer and a scratch shadow stack.
 */
FWTRACE_SKIP static void set_rate(struct fwtrace_core *core, uint32_t clock_hz)
{
	fwtrace_empty_fn *empty_function = fwtrace_empty_function_of(core);
	struct fwtrace_call *top = core->top, stack[2];
	uint8_t *at = core->at;
	fwtrace_ticks last = core->last_clock;
	uint32_t calls = core->calls, muted = core->stack.muted;
	uint32_t enter_cost = 0, exit_cost = 0;
	struct {
		uint16_t entry[FWTRACE_ENTRY_SIZE / 2];
		uint16_t exit;
	} events[2];

	stack->site = 0;
	stack->sp = ~(uintptr_t)0;
	stack->context = fwtrace_context();
	core->stack.muted = (uint32_t)stack->context + 1; /* disables the slow path */
	core->fast_limit = (uint8_t *)(events + 2);
	for (unsigned int trial = 0; trial <= FWTRACE_WIRE_COST_SCALE; trial++) {
		events[1].entry[0] = events[1].exit = 0;
		core->top = stack;
		core->at = (uint8_t *)events;
		core->last_clock = fwtrace_clock(core);
		empty_function();
		empty_function();
		/* The first trial only warms the caches. The sum of the rest is the scaled cost. */
		if (trial) {
			enter_cost += events[1].entry[0] & FWTRACE_WIRE_TICKS_MAX;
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
	measure_slow_costs(core);
	fwtrace_unlock(core);
#if FWTRACE_RING_MIN_NS
	fwtrace_apply_threshold(core, core->threshold.ns);
#endif
}

FWTRACE_SKIP void fwtrace_set_clock_rate(uint32_t clock_hz)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_store_totals(core); /* they are in ticks of the old rate */
		set_rate(core, clock_hz);
	}
}

/* Starts tracing on the calling core. `kind` is the notice to send: "start" or "moved". */
FWTRACE_INLINE bool start(const char *kind, uint32_t clock_hz)
{
	struct fwtrace_core *core = fwtrace_core_memory();
	bool adopted = false;

	if (!core)
		return false;
#if FWTRACE_RING_RETAINED
	(void)kind;
	adopted = fwtrace_adopt_ring(core);
#else
	core->self = NULL;
	fwtrace_clear(core, &core->filter);
	core->recorder.notices_due = FWTRACE_NOTICE_LINES;
	fwtrace_identify(core->ring.identities);
	if (fwtrace_core_number() == 0) {
		fwtrace_send_identity(core->ring.identities, NULL);
		fwtrace_send_identity(core->ring.identities, kind);
	}
#endif
	if (!FWTRACE_RING_SMALL)
		fwtrace_describe_ring(core);
	fwtrace_start_clock(core);
	fwtrace_reset_core(core);
	core->last_clock = core->recorder.now;
	core->header[FWTRACE_WIRE_FIELD_RATE] = clock_hz; /* the first block's time needs it */
	if (FWTRACE_RING_FLIGHT_RECORDER || FWTRACE_RING_RETAINED)
		core->recorder.overwrite = FWTRACE_RING_FLIGHT_RECORDER;
#if FWTRACE_RING_MIN_NS
	core->threshold.ns = FWTRACE_RING_MIN_NS;
#endif
	set_rate(core, clock_hz);
	return adopted;
}

FWTRACE_SKIP bool fwtrace_start(uint32_t clock_hz)
{
	return start(FWTRACE_WIRE_NOTICE_START, clock_hz);
}

FWTRACE_SKIP void fwtrace_relocated(void)
{
	struct fwtrace_core *core = fwtrace_core_memory();

	if (!core)
		return;
	fwtrace_flush();
	if (!fwtrace_lock()) {
		/* The tracer's state has moved too, or been cleared: start again. */
		start(FWTRACE_WIRE_NOTICE_MOVED, core->header[FWTRACE_WIRE_FIELD_RATE]);
		return;
	}

	uint32_t muted = core->stack.muted, sender = core->header[FWTRACE_WIRE_FIELD_SENDER];

	core->stack.muted = fwtrace_context() + 1;
	fwtrace_set_sender(core);
	fwtrace_unlock(core);
#if FWTRACE_RING_RETAINED
	fwtrace_identify(&core->ring.identities[core->recorder.boot % FWTRACE_BOOTS]);
#else
	fwtrace_identify(core->ring.identities);
#endif
	fwtrace_announce(FWTRACE_WIRE_NOTICE_MOVED);
	fwtrace_lock();
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, sender);
	core->stack.muted = muted;
	fwtrace_unlock(core);
}

#endif
