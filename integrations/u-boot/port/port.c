/* Attaches the function tracer to U-Boot proper, on AArch64. */
#include <config.h>
#include <linux/errno.h>
#include <linux/types.h>
#include <asm/global_data.h>
#include <debug_uart.h>
#include <fwtrace_boot.h>

#include "runtime/fwtrace.h"
#include "runtime/fwtrace_port.h"

DECLARE_GLOBAL_DATA_PTR;

/* The debug UART needs no driver model, so it works from the start and during relocation. */
FWTRACE_SKIP void fwtrace_port_write(const char *bytes, size_t size)
{
	while (size--)
		printch(*bytes++);
}

/* U-Boot runs with interrupts off. */
FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void)
{
	return 0;
}

/*
 * The pointer is in a register that U-Boot does not use, and that start.S clears. A variable cannot
 * be written in flash, and hooks run before gd is set up.
 */
FWTRACE_SKIP void *fwtrace_port_memory(void)
{
	void *state;

	__asm__ volatile("mrs %0, tpidr_el0" : "=r"(state));
	return state;
}

FWTRACE_SKIP void fwtrace_port_set_memory(void *state)
{
	__asm__ volatile("msr tpidr_el0, %0" : : "r"(state));
}

FWTRACE_SKIP void fwtrace_boot_start(void *memory, unsigned long size)
{
	unsigned long clock_hz;

	__asm__ volatile("mrs %0, cntfrq_el0" : "=r"(clock_hz));
	if (fwtrace_set_memory(memory, size))
		fwtrace_start(clock_hz);
	else
		printascii("fwtrace: CONFIG_FWTRACE_EARLY_SIZE is too small; not tracing\n");
}

FWTRACE_SKIP int fwtrace_boot_reserve(void)
{
	if (!fwtrace_port_memory())
		return 0;
	gd->relocaddr -= CONFIG_FWTRACE_SIZE;
	/* A ring that is smaller than the early one would lose what has not been sent. */
	fwtrace_drain();
	if (!fwtrace_set_memory((void *)gd->relocaddr, CONFIG_FWTRACE_SIZE)) {
		fwtrace_boot_end();
		printascii("fwtrace: cannot move the ring to DRAM; the trace ends here\n");
	}
	return 0;
}

FWTRACE_SKIP void fwtrace_boot_end(void)
{
	fwtrace_flush();
	fwtrace_port_set_memory(NULL);
}
