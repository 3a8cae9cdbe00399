/* The shadow stack, which tells who made each call, and the controls common to all modes. */
#include "fwtrace_internal.h"

#if CONFIG_TRACE

/* A function calls the entry hook within this many bytes of its start. */
#define PROLOGUE_MAX 256

#if FWTRACE_RING && CONFIG_TRACE_RING_RETAINED
__attribute__((section(CONFIG_TRACE_RING_SECTION)))
#endif
struct fwtrace_core fwtrace_cores[FWTRACE_TRACED_CORES];

/*
 * The caller of every interrupt handler, as gprof drops an arc from outside any function.
 * Firmware may give the name to its own dispatcher instead.
 */
__attribute__((weak)) FWTRACE_KEEP void interrupt_root(void)
{
	__asm__ volatile("nop\n\tnop\n\tnop\n\tnop");
}

FWTRACE_SKIP void fwtrace_reset_stack(struct fwtrace_stack *stack)
{
	stack->top = stack->calls;
	stack->hidden = stack->excess = stack->excess_hidden = stack->muted = 0;
	stack->top->callee = stack->top->site = stack->top->context = 0;
	stack->top->sp = UINTPTR_MAX;
}

FWTRACE_SKIP void fwtrace_reset_core(struct fwtrace_core *core)
{
	core->filter = NULL;
	core->paused = core->sending = 0;
#if CONFIG_TRACE_TASKS
	core->stack = core->stacks;
	for (unsigned int i = 0; i <= CONFIG_TRACE_TASKS; i++) {
		core->stacks[i].task = NULL;
		core->stacks[i].name[0] = '\0';
	}
#endif
	fwtrace_reset_stack(core->stacks);
	core->self = core;
}

/* Returns NULL inside our own use of the console, and in an NMI, which no lock keeps out. */
FWTRACE_INLINE struct fwtrace_core *core_to_trace(uint32_t *context)
{
	struct fwtrace_core *core = fwtrace_core();

	if (!core)
		return NULL;
	*context = fwtrace_context();
	if (FWTRACE_CORTEX_M && *context == FWTRACE_EXCEPTION_NMI)
		return NULL;
	return fwtrace_stack(core)->muted == *context + 1 ? NULL : core;
}

FWTRACE_INLINE bool in_context(const struct fwtrace_call *call, uint32_t context)
{
	return (call->context & ~(uintptr_t)FWTRACE_HIDDEN) == context;
}

/* Ends the innermost call. */
FWTRACE_SKIP static void pop(struct fwtrace_core *core)
{
	struct fwtrace_stack *stack = fwtrace_stack(core);

	if (stack->excess_hidden) {
		stack->excess_hidden--;
	} else if (stack->excess) {
		fwtrace_record_leave(core);
		stack->excess--;
	} else {
		if (stack->top->context & FWTRACE_HIDDEN)
			stack->hidden--;
		else
			fwtrace_record_leave(core);
		stack->top--;
	}
}

/*
 * For a function inlined into another, the compiler passes the outer one's call site. A real
 * call from that same site has a lower SP, and so has an inlined one after an alloca(); there,
 * the hook returns to somewhere other than the start of the callee.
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
	uint32_t context;
	struct fwtrace_core *core = core_to_trace(&context);

	if (!core)
		return;

	uintptr_t state = fwtrace_lock(core);
	struct fwtrace_stack *stack = fwtrace_stack(core);
	uintptr_t caller = site;
	bool interrupt;

	/* Calls that are no deeper in memory than this one were left by longjmp(). */
	while (!(interrupt = !in_context(stack->top, context))) {
		if (is_inlined(stack->top, callee, site, sp, hook_return)) {
			caller = hook_return;
			break;
		}
		if (sp < stack->top->sp)
			break;
		pop(core);
	}

	/* On Cortex-M a handler that is not instrumented itself remains the true caller. */
	uintptr_t root = (uintptr_t)interrupt_root;
	bool from_hardware = FWTRACE_CORTEX_M && caller >= FWTRACE_EXC_RETURN_MIN;

	if (stack->excess | stack->excess_hidden)
		interrupt = from_hardware;
	if (FWTRACE_CORTEX_M ? from_hardware : interrupt && caller - root > PROLOGUE_MAX)
		caller = root + 4;

	bool record = (!core->filter || core->filter(core, callee, true)) &&
		      !(core->paused | stack->excess_hidden);

	if (record)
		fwtrace_record_enter(core, callee, caller, interrupt);
	if (stack->top != &stack->calls[CONFIG_TRACE_STACK_DEPTH]) {
		struct fwtrace_call *call = ++stack->top;

		call->callee = callee;
		call->site = site;
		call->sp = sp;
		call->context = record ? context : context | FWTRACE_HIDDEN;
		stack->hidden += !record;
	} else if (record) {
		stack->excess++;
	} else {
		stack->excess_hidden++;
	}
	fwtrace_unlock(core, state);
}

FWTRACE_SKIP void fwtrace_leave(uintptr_t callee, uintptr_t sp)
{
	uint32_t context;
	struct fwtrace_core *core = core_to_trace(&context);

	if (!core)
		return;

	uintptr_t state = fwtrace_lock(core);
	struct fwtrace_stack *stack = fwtrace_stack(core);
	struct fwtrace_call *call = stack->top;

	if (core->filter)
		core->filter(core, callee, false);
	if ((stack->excess | stack->excess_hidden) &&
	    (sp <= call->sp || !in_context(call, context))) {
		pop(core);
	} else {
		/* It is not the top after a longjmp(), and absent if it began before tracing. */
		while (call != stack->calls && call->callee != callee)
			call--;
		while (call != stack->calls && stack->top >= call)
			pop(core);
	}
	fwtrace_unlock(core, state);
}

FWTRACE_SKIP void fwtrace_pause(void)
{
	struct fwtrace_core *core = fwtrace_core();

	if (core) {
		uintptr_t state = fwtrace_lock(core);

		core->paused++;
		fwtrace_unlock(core, state);
	}
}

FWTRACE_SKIP void fwtrace_resume(void)
{
	struct fwtrace_core *core = fwtrace_core();

	if (core) {
		uintptr_t state = fwtrace_lock(core);

		if (core->paused)
			core->paused--;
		fwtrace_unlock(core, state);
	}
}

/* The ring has its own versions of the rest. */
#if !FWTRACE_RING

FWTRACE_KEEP void __cyg_profile_func_enter(void *callee, void *site)
{
	fwtrace_enter((uintptr_t)callee, (uintptr_t)site, FWTRACE_SP(), FWTRACE_HOOK_RETURN());
}

FWTRACE_KEEP void __cyg_profile_func_exit(void *callee, void *site)
{
	(void)site;
	fwtrace_leave((uintptr_t)callee, FWTRACE_SP());
}

FWTRACE_SKIP uintptr_t fwtrace_lock(struct fwtrace_core *core)
{
	(void)core;
	return fwtrace_mask();
}

/* The hooks are inert meanwhile, so that no record comes before the notice or splits it. */
FWTRACE_SKIP static void announce(const char *kind)
{
	char identity[FWTRACE_IDENTITY_MAX];
	struct fwtrace_core *volatile *self = &fwtrace_cores[0].self;

	*self = NULL;
	fwtrace_identify(identity);
	fwtrace_send_notice(kind, identity);
}

FWTRACE_SKIP bool fwtrace_start(uint32_t clock_hz)
{
	(void)clock_hz;
	if (fwtrace_core_number() != 0)
		return false;
	announce("start");

	uintptr_t state = fwtrace_mask();

	fwtrace_reset_mode();
	fwtrace_reset_core(fwtrace_cores);
	fwtrace_unmask(state);
	return false;
}

FWTRACE_SKIP void fwtrace_relocated(void)
{
	bool data_stayed = fwtrace_core();

	if (fwtrace_core_number() != 0)
		return;
	fwtrace_flush();
	announce("moved");

	uintptr_t state = fwtrace_mask();

	if (data_stayed) {
		fwtrace_cores[0].self = fwtrace_cores;
	} else {
		fwtrace_reset_mode();
		fwtrace_reset_core(fwtrace_cores);
	}
	fwtrace_unmask(state);
}

FWTRACE_SKIP void fwtrace_crash(const struct fwtrace_register *registers, size_t count)
{
	struct fwtrace_core *core = fwtrace_core();

	(void)registers;
	(void)count;
	if (core) {
		core->paused++;
		fwtrace_release_console(core); /* whoever held it will not go on */
	}
}

#endif /* !FWTRACE_RING */
#endif /* CONFIG_TRACE */
