/*
 * What the function tracer needs from the firmware around it. docs/firmware/porting.md has the
 * contract in full. A port defines only those that its configuration uses. The console and the
 * clock may be instrumented code; the rest must be FWTRACE_SKIP.
 */
#pragma once

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* Sends bytes to the console, waiting for it if need be. Lines end in "\n". */
void fwtrace_port_write(const char *bytes, size_t size);

/*
 * For text records: would fwtrace_port_write() take this many bytes without waiting? Only then
 * does an interrupt handler write a record itself. False is always a safe answer. For the ring,
 * fwtrace_try_drain() writes a line only after a yes.
 */
bool fwtrace_port_can_write(size_t size);

/*
 * Optional, for the sampler: has the firmware printed part of a line? The timer's handler then does
 * not send, unless the queue is half full.
 */
bool fwtrace_port_is_mid_line(void);

/* For the ring, if no built-in clock is chosen: a count that rises, and wraps at 32 bits. */
uint32_t fwtrace_port_clock(void);
/* In its place, with FWTRACE_CLOCK_BITS=64. It should count from reset. */
uint64_t fwtrace_port_clock64(void);

/*
 * With FWTRACE_RING_PORT_MEMORY: keep one pointer for each core, anywhere that is writable. The
 * first returns what the second was last given, or NULL before that. Every hook calls the first.
 */
void *fwtrace_port_memory(void);
void fwtrace_port_set_memory(void *state);

/*
 * Not needed on Cortex-M. 0 outside interrupt handlers; inside one, a number below 65536 that
 * differs from those of the handlers it interrupted, such as the depth of nesting.
 */
unsigned int fwtrace_port_interrupt(void);

/*
 * Not needed on Arm, x86 or RISC-V. The first masks interrupts and returns the previous state,
 * which the second restores. The calls do not always pair up, so a nesting count cannot implement
 * them.
 */
uintptr_t fwtrace_port_mask_interrupts(void);
void fwtrace_port_restore_interrupts(uintptr_t state);

/* With CONFIG_TRACE_CORES above 1: the calling core's number, from 0. */
unsigned int fwtrace_port_core(void);

/*
 * Optional, with CONFIG_TRACE_FAULT_HANDLER: called after the crash dump. If it returns, the core
 * spins. The built-in one resets the chip if the ring is retained.
 */
void fwtrace_port_after_fault(void);

FWTRACE_END_C
