#include "platform/power.h"

#include "platform/console.h"
#include "platform/hooks.h"
#include "platform/internal.h"
#include "platform/tick.h"

extern hook_exit_fn *const __hooks_exit_start[], *const __hooks_exit_end[];

void platform_exit(int status)
{
	/* Static, so that a hook which calls exit() does not run again. */
	static hook_exit_fn *const *next_hook = __hooks_exit_start;

	tick_stop();
	while (next_hook < __hooks_exit_end)
		(*next_hook++)(status);
	platform_stop(status);
}

void platform_stop(int status)
{
	irq_save();
	console_finish_line();
	console_print("firmware: exit status ");
	console_print_decimal(status);
	console_put('\n');
	console_flush();
	platform_halt(status);
}

void platform_warm_reset(void)
{
	irq_save();
	console_flush();
	cpu_barrier();
	arch_reset();
	for (;;)
		cpu_wait_for_interrupt();
}

__attribute__((noinline)) void platform_halt(int status)
{
	/* Keeps the status in its register, for a debugger that stops here. */
	__asm__ volatile("" : : "r"(status));
	irq_save();
	for (;;)
		cpu_wait_for_interrupt();
}
