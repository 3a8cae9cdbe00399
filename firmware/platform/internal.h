/* The interface between the platform and the architecture code. Not for applications. */
#ifndef PLATFORM_INTERNAL_H
#define PLATFORM_INTERNAL_H

#include "platform/fault.h"
#include "platform/irq.h"
#include "trace/fwtrace.h"

extern irq_handler_fn *volatile platform_tick_handler;

/* Whose turn it is at this interrupt of the tick timer. */
#if defined(CONFIG_TICK_SHARED) || defined(CONFIG_SAMPLE_TIMER_SHARED)
irq_handler_fn *platform_next_tick_handler(void);
#else
#define platform_next_tick_handler() platform_tick_handler
#endif

/* Where the sampler shares the tick's timer, sample_port/shared_timer.c drives it. */
#ifdef CONFIG_SAMPLE_TIMER_SHARED
void platform_set_tick(uint32_t period, irq_handler_fn *handler);
/* At the end of each interrupt. `has_run` is false if it had no handler to call. */
void platform_handler_done(bool has_run);
#else
#define platform_handler_done(has_run) ((void)0)
#endif

/* Cortex-M: what SysTick_Handler is unless the application defines it. */
extern irq_handler_fn *const arch_default_systick_handler;

/* Entered from the reset code, with a stack and with interrupts masked. */
__attribute__((noreturn)) void platform_start(void);
__attribute__((noreturn)) void platform_fault(const struct fault *fault);

/*
 * Called first after a fault, so that the handler's time is not charged to the faulting function.
 */
FWTRACE_INLINE void platform_fault_entered(void)
{
#ifdef CONFIG_TRACE_CRASH_DUMP
	fwtrace_fault_entered();
#endif
}

/* Prints the line that ends a run, and halts. */
__attribute__((noreturn)) void platform_stop(int status);

/* Asks for a reset, which may take a moment to arrive. */
void arch_reset(void);

/* Sends a waiting core to platform_start_secondary(). Only where CONFIG_CORES is above 1. */
bool arch_release_core(unsigned int number);
__attribute__((noreturn)) void platform_start_secondary(void);

#endif
