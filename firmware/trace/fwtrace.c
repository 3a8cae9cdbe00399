/* The shadow stack, which tells who made each call, and the controls common to all modes. */
#include "fwtrace_internal.h"

#if FWTRACE

#if FWTRACE_RING
#include "fwtrace_clock.h"
#endif

/* A function calls the entry hook within this many bytes of its start. */
#define PROLOGUE_MAX 256

#if !(FWTRACE_RING && FWTRACE_RING_PORT_MEMORY)
#if FWTRACE_RING && FWTRACE_RING_RETAINED
__attribute__((__section__(FWTRACE_RING_SECTION)))
#endif
struct fwtrace_core fwtrace_cores[FWTRACE_TRACED_CORES];
#endif

/*
 * Is recorded as the caller of every interrupt handler, because gprof drops an arc whose caller is
 * in no function. Firmware may give this name to its own dispatcher instead.
 */
__attribute__((__weak__)) FWTRACE_KEEP void interrupt_root(void)
{
	__asm__ volatile("nop\n\tnop\n\tnop\n\tnop");
}

FWTRACE_SKIP struct fwtrace_core *fwtrace_lock(void)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (core) {
		core->saved_mask = fwtrace_mask();
#if FWTRACE_RING
		core->recorder.now = fwtrace_clock(core);
#endif
	}
	return core;
}

FWTRACE_SKIP void fwtrace_reset_core(struct fwtrace_core *core)
{
	struct fwtrace_call *sentinel = core->calls_outside_tasks;
	uintptr_t saved_mask = fwtrace_mask();

	fwtrace_clear(&core->filter, sentinel + 1);
	sentinel->sp = __UINTPTR_MAX__;
	core->top = sentinel;
	core->end = sentinel + FWTRACE_STACK_DEPTH;
#if FWTRACE_TASKS
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++) {
		core->tasks[i].handle = NULL;
		core->tasks[i].number = 0;
	}
#endif
	core->self = core;
	fwtrace_lock();
	core->saved_mask = saved_mask;
}

/* Not inlined, to save space: GCC would copy its first half into both callers. */
__attribute__((__noinline__)) FWTRACE_SKIP static struct fwtrace_core *lock_for_hook(void)
{
	struct fwtrace_core *core = fwtrace_this_core();

	/* In ring mode, the hooks written in C have checked and locked the core already. */
	if (FWTRACE_RING && !FWTRACE_ASSEMBLY_HOOKS)
		return core;
	return core && !fwtrace_is_ignored(core) ? fwtrace_lock() : NULL;
}

FWTRACE_INLINE bool in_current_context(const struct fwtrace_call *call)
{
	return (uint32_t)(call->context ^ fwtrace_context()) << 1 == 0;
}

/* Ends the innermost call. Returns whether it was recorded. */
FWTRACE_SKIP static bool pop(struct fwtrace_core *core)
{
	struct fwtrace_stack_state *stack = &core->stack;

	if (stack->overflow_hidden) {
		stack->overflow_hidden--;
	} else if (!stack->overflow && core->top->context & FWTRACE_HIDDEN) {
		stack->hidden--;
		core->top--;
	} else {
		fwtrace_record_leave(core);
		if (stack->overflow)
			stack->overflow--;
		else
			core->top--;
		return true;
	}
	return false;
}

/* Ends a call that longjmp() abandoned. There may be many, so interrupts get in after each. */
FWTRACE_INLINE void pop_abandoned(struct fwtrace_core *core)
{
	pop(core);
#if FWTRACE_RING
	fwtrace_allow_interrupts(core);
#endif
}

FWTRACE_INLINE void push(struct fwtrace_core *core, uintptr_t callee, uintptr_t site, uintptr_t sp,
			 bool hidden)
{
	if (core->top != core->end) {
		struct fwtrace_call *call = ++core->top;

		call->callee = callee;
		call->site = site;
		call->sp = sp;
		call->context = fwtrace_context() + hidden * FWTRACE_HIDDEN;
		core->stack.hidden += hidden;
	} else {
		core->stack.overflow += !hidden;
		core->stack.overflow_hidden += hidden;
	}
}

/*
 * For a function inlined into another, the compiler passes the outer function's call site. A real
 * call from that same site differs in having a lower SP. An inlined call after an alloca() has a
 * lower SP too, but its hook returns to an address outside the callee's prologue.
 */
FWTRACE_INLINE bool is_inlined(const struct fwtrace_call *top, uintptr_t callee, uintptr_t site,
			       uintptr_t sp, uintptr_t hook_return)
{
	return site == top->site && callee != top->callee &&
	       (sp == top->sp || hook_return - callee > PROLOGUE_MAX);
}

FWTRACE_SKIP void fwtrace_enter(uintptr_t callee, uintptr_t site, uintptr_t sp,
				uintptr_t hook_return)
{
	struct fwtrace_core *core = lock_for_hook();
	uintptr_t caller = site, root = (uintptr_t)interrupt_root;
	bool interrupt;

	if (!core)
		return;
	/* An open call whose SP is not above this call's was abandoned by longjmp(): end it. */
	while (!(interrupt = !in_current_context(core->top))) {
		if (is_inlined(core->top, callee, site, sp, hook_return)) {
			caller = hook_return;
			break;
		}
		if (sp < core->top->sp)
			break;
		pop_abandoned(core);
	}
	/* After the shadow stack has overflowed, its top is not the interrupted call. */
	if (core->stack.overflow | core->stack.overflow_hidden)
		interrupt = false;
	/*
	 * Make interrupt_root() the caller of a handler's first call. On Cortex-M that is only a
	 * call from EXC_RETURN: a handler that is not instrumented itself remains the true caller.
	 */
	if (FWTRACE_CORTEX_M ? caller >= FWTRACE_EXC_RETURN_MIN :
			       interrupt && caller - root > PROLOGUE_MAX) {
		caller = root + 4;
		interrupt = true;
	}

	bool recorded = (!core->filter || core->filter(core, callee, true)) &&
			!(core->paused | core->stack.overflow_hidden);

	if (recorded)
		fwtrace_record_enter(core, callee, caller, interrupt);
	push(core, callee, site, sp, !recorded);
	fwtrace_end_hook(core, FWTRACE_HOOK_ENTRY | recorded);
}

FWTRACE_SKIP void fwtrace_leave(uintptr_t callee, uintptr_t sp)
{
	struct fwtrace_core *core = lock_for_hook();

	if (!core)
		return;
	if (core->filter)
		core->filter(core, callee, false);

	const struct fwtrace_call *call = core->top;
	bool recorded = false;

	if ((core->stack.overflow | core->stack.overflow_hidden) &&
	    (sp <= call->sp || !in_current_context(call))) {
		recorded = pop(core);
	} else {
		/*
		 * Find the call that returns. After a longjmp() it is below the top, and if it
		 * began before tracing did, it is not on the stack.
		 */
		while (call->callee && call->callee != callee)
			call--;
		while (call->callee && core->top > call)
			pop_abandoned(core);
		while (call->callee && core->top == call)
			recorded = pop(core);
	}
	fwtrace_end_hook(core, FWTRACE_HOOK_EXIT | recorded);
}

FWTRACE_SKIP void fwtrace_pause(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		core->paused++;
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_resume(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		if (core->paused)
			core->paused--;
#if FWTRACE_RING
		fwtrace_note_unmeasured_hooks(core);
#endif
		fwtrace_unlock(core);
	}
}

/* The ring has its own versions of the rest. */
#if !FWTRACE_RING

/* Sends a notice with the hooks disabled, so that no record comes before it or splits it. */
FWTRACE_SKIP static void announce(const char *kind, bool reset)
{
	struct fwtrace_core *volatile *self = &fwtrace_cores[0].self;

	if (fwtrace_core_number() != 0)
		return;
	*self = NULL;
	fwtrace_announce(kind);
	if (reset) {
		fwtrace_reset_mode();
		fwtrace_reset_core(fwtrace_cores);
		fwtrace_unlock(fwtrace_cores);
	}
	*self = fwtrace_cores;
}

FWTRACE_SKIP bool fwtrace_start(uint32_t clock_hz)
{
	(void)clock_hz;
	announce(FWTRACE_WIRE_NOTICE_START, true);
	return false;
}

FWTRACE_SKIP void fwtrace_flush(void)
{
	fwtrace_send_samples(FWTRACE_SEND_FLUSH);

	struct fwtrace_core *core = fwtrace_lock();

	if (!core)
		return;

	/* Keep a copy: a handler that locks the core during the send overwrites the original. */
	uintptr_t state = core->saved_mask;

	if (fwtrace_claim_console(core)) {
		fwtrace_send_pending(state);
		fwtrace_release_console(core);
	}
	fwtrace_unmask(state);
}

FWTRACE_SKIP void fwtrace_relocated(void)
{
	fwtrace_flush();
	announce(FWTRACE_WIRE_NOTICE_MOVED,
		 /* Reset the tracer's state if it has moved too, or been cleared. */
		 !fwtrace_this_core());
}

FWTRACE_SKIP void fwtrace_crash(const char *reason, const struct fwtrace_register *registers,
				size_t count)
{
	struct fwtrace_core *core = fwtrace_this_core();

	(void)reason;
	(void)registers;
	(void)count;
	if (core) {
		core->paused++;
		fwtrace_release_console(core); /* an interrupted send never resumes */
	}
}

#endif /* !FWTRACE_RING */
#endif /* FWTRACE */
