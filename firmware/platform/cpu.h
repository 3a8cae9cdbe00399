/*
 * The core itself. Each architecture defines these inline, and none is ever instrumented:
 *
 *   irq_state_t irq_save(void)          masks interrupts, and returns the state before
 *   void irq_restore(irq_state_t)       puts that state back
 *   void irq_unmask(void)
 *   unsigned int irq_current(void)      0 outside handlers, or an EXCEPTION_ number
 *   unsigned int cpu_number(void)       0 to CONFIG_CORES - 1
 *   void cpu_wait_for_interrupt(void)
 *   void cpu_barrier(void)              completes all earlier memory accesses
 */
#ifndef PLATFORM_CPU_H
#define PLATFORM_CPU_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/compiler.h"

/* Cortex-M's exception numbers serve on every architecture. */
#define EXCEPTION_FAULT   3
#define EXCEPTION_SVC     11
#define EXCEPTION_PENDSV  14
#define EXCEPTION_SYSTICK 15
#define EXCEPTION_IRQ0    16 /* plus the interrupt controller's number */

typedef unsigned long irq_state_t;

#if defined(CONFIG_ARCH_ARMV7M)
#include "arch/armv7m/cpu.h"
#elif defined(CONFIG_ARCH_ARMV7A)
#include "arch/armv7a/cpu.h"
#elif defined(CONFIG_ARCH_RISCV)
#include "arch/riscv/cpu.h"
#else
#include "arch/armv8a/cpu.h"
#endif

PLATFORM_BEGIN_C

/*
 * Runs `entry` on another core, with its own stack and interrupts masked; the core sleeps when
 * `entry` returns. Returns false if there is no such core or it did not start. The C library is
 * not safe to call from two cores at once.
 */
bool cpu_start(unsigned int number, void (*entry)(void));

PLATFORM_END_C

#endif
