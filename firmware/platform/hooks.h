/*
 * Life-cycle hooks. A file registers a function, which may be static, and the linker collects them:
 *
 *   HOOK_BEFORE_MAIN(50, start_logging);
 *
 * The order has two digits, and lower runs first. The console and the clock work in every hook.
 */
#ifndef PLATFORM_HOOKS_H
#define PLATFORM_HOOKS_H

#include "platform/compiler.h"
#include "platform/fault.h"

typedef void hook_start_fn(void);
typedef void hook_exit_fn(int status);
typedef void hook_fault_fn(const struct fault *fault);

/* With .data in place, but before .bss is cleared. Interrupts are masked. */
#define HOOK_EARLY(order, function) HOOK(early, hook_start_fn, order, function)

/* Before constructors and main(). Interrupts are unmasked. */
#define HOOK_BEFORE_MAIN(order, function) HOOK(before_main, hook_start_fn, order, function)

/* After main() returns, or exit(), _exit() or abort() is called. The tick has been stopped. */
#define HOOK_EXIT(order, function) HOOK(exit, hook_exit_fn, order, function)

/* Straight after a fault and before it is reported, on the fault stack, with interrupts masked. */
#define HOOK_FAULT(order, function) HOOK(fault, hook_fault_fn, order, function)

#define HOOK(stage, type, order, function)                                            \
	PLATFORM_STATIC_ASSERT(sizeof(#order) == 3, "a hook's order has two digits"); \
	static __typeof__(type) *const hook_##stage##_##function                      \
		__attribute__((used, section(".hooks." #stage "." #order))) = function

#endif
