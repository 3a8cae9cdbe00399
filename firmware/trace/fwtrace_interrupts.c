/* Records an interrupt handler that is not instrumented, as if it were. */
#include "fwtrace_internal.h"

#if FWTRACE

#define SCB_VTOR 0xe000ed08

/* No real call has this stack pointer, so the handler's calls all count as inside this one. */
#define HANDLER_SP __UINTPTR_MAX__

/* The running handler's outermost open call, or NULL. */
FWTRACE_INLINE const struct fwtrace_call *first_call_of_handler(const struct fwtrace_core *core)
{
	const struct fwtrace_call *call = core->top, *first = NULL;

	for (; call->callee && (call->context & ~(uintptr_t)FWTRACE_HIDDEN) == fwtrace_context();
	     call--)
		first = call;
	return first;
}

/* Prepares for fwtrace_enter() or fwtrace_leave() as the hooks do. */
FWTRACE_INLINE void lock_as_a_hook(void)
{
	if (FWTRACE_RING && !FWTRACE_ASSEMBLY_HOOKS)
		fwtrace_lock();
}

FWTRACE_INLINE uintptr_t running_handler(void)
{
#if FWTRACE_CORTEX_M
	/* A Cortex-M0 has no such register, and reads 0, which is where its table is. */
	uintptr_t vectors = *(const volatile uintptr_t *)SCB_VTOR;

	return ((const volatile uintptr_t *)vectors)[fwtrace_context()];
#else
	return FWTRACE_ADDRESS(interrupt_root);
#endif
}

FWTRACE_SKIP void fwtrace_interrupt_enter(uintptr_t handler)
{
	const struct fwtrace_core *core = fwtrace_this_core();

	/* An entry that does not fit on the shadow stack could not be told from a missing one. */
	if (!core || !fwtrace_context() || fwtrace_is_ignored(core) || core->top == core->end ||
	    first_call_of_handler(core))
		return;
	if (!handler)
		handler = running_handler();
	lock_as_a_hook();
	fwtrace_enter(handler, FWTRACE_CORTEX_M ? FWTRACE_EXC_RETURN_MIN : FWTRACE_CALLER(),
		      HANDLER_SP, handler);
}

FWTRACE_SKIP void fwtrace_interrupt_exit(void)
{
	const struct fwtrace_core *core = fwtrace_this_core();
	const struct fwtrace_call *call = core ? first_call_of_handler(core) : NULL;

	if (!call || call->sp != HANDLER_SP || fwtrace_is_ignored(core))
		return;
	lock_as_a_hook();
	fwtrace_leave(call->callee, HANDLER_SP);
}

#endif
