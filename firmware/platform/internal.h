/* What the platform and the architecture code ask of each other. Not for applications. */
#ifndef PLATFORM_INTERNAL_H
#define PLATFORM_INTERNAL_H

#include "platform/fault.h"
#include "platform/irq.h"

extern irq_handler_fn *volatile tick_handler;

/* Entered from the reset code, with a stack and with interrupts masked. */
__attribute__((noreturn)) void platform_start(void);
__attribute__((noreturn)) void platform_fault(const struct fault *fault);

/* Prints the line that ends a run, and halts. */
__attribute__((noreturn)) void platform_stop(int status);

/* Asks for a reset, which may take a moment to arrive. */
void arch_reset(void);

/* Prepares the C library and runs the constructors. */
void libc_start(void);

#endif
