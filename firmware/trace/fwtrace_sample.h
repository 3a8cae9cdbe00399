/*
 * The sampler: a timer's interrupt notes where the program was. docs/firmware/sampling.md shows how
 * to use it. fwtrace.h has what it shares with the tracer: flushes, drains, pauses and tasks.
 */
#pragma once

#include "fwtrace.h"

FWTRACE_BEGIN_C

struct fwtrace_range {
	uintptr_t start, end;
};

/* Where stacks and their return addresses can be. The sampler reads nothing else. */
struct fwtrace_sample_memory {
	struct fwtrace_range code;
	/* A stack is read up to the end of the first of these that holds its pointer. */
	struct fwtrace_range ram[4];
};

/* The registers of the code that was interrupted. Without stacks, only `pc` is needed. */
struct fwtrace_interrupted {
	uintptr_t pc, sp;
	uintptr_t lr;    /* LR, X30 or ra */
	uintptr_t fp;    /* R7, X29, s0, or EBP */
	uintptr_t extra; /* R11 or t0 */
	/* On a Cortex-M, if that code was a handler: its exception's number, and PSP. Else 0. */
	uintptr_t exception, process_sp;
};

#if FWTRACE_SAMPLE
#define FWTRACE_SAMPLE_API FWTRACE_DECLARE
#else
#define FWTRACE_SAMPLE_API FWTRACE_OMIT
#endif

/* clang-format off */

/*
 * Call this before the timer starts, and after any fwtrace_start(). The console must work. `memory`
 * must stay valid; with NULL there are no stacks. Returns the timer's first period in its own
 * counts, or 0 if it is not to run.
 */
FWTRACE_SAMPLE_API(uint32_t fwtrace_sample_start(uint32_t timer_hz,
						 const struct fwtrace_sample_memory *memory),
		   (void)timer_hz; (void)memory; return 0)

/*
 * For the timer's handler, on core 0. Takes a sample, and may send some. Returns the next period,
 * which is random: restart the timer with it afterwards. NULL is a sample that fell due while the
 * timer could not interrupt.
 */
FWTRACE_SAMPLE_API(uint32_t fwtrace_sample(const struct fwtrace_interrupted *at),
		   (void)at; return 0)

/* For a fault handler, after any fwtrace_crash(): ends sampling, and sends the crash's stack. */
FWTRACE_SAMPLE_API(void fwtrace_sample_crash(const char *reason,
					     const struct fwtrace_register *registers, size_t count,
					     const struct fwtrace_interrupted *at),
		   (void)reason; (void)registers; (void)count; (void)at)

/* clang-format on */

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

/* What FWTRACE_SAMPLE_HANDLER() has pushed. */
struct fwtrace_handler_entry {
	uint32_t exc_return, msp, r11, r7;
};

typedef void fwtrace_timer_fn(const struct fwtrace_interrupted *at);

/* Reads the exception frame. False if it is on a stack of the other security state. */
bool fwtrace_read_exception_frame(const struct fwtrace_handler_entry *entry,
				  struct fwtrace_interrupted *at);
void fwtrace_call_timer(const struct fwtrace_handler_entry *entry, fwtrace_timer_fn *function);

/*
 * Defines a Cortex-M's interrupt handler `name`, which calls the fwtrace_timer_fn `function`. Its
 * instructions are those of a Cortex-M0.
 */
/* clang-format off */
#define FWTRACE_SAMPLE_HANDLER(name, function)						\
	FWTRACE_BEGIN_C									\
	void name(void);								\
	FWTRACE_END_C									\
	__attribute__((__naked__, __used__)) FWTRACE_SKIP void name(void)		\
	{										\
		__asm__ volatile(".syntax unified\n"					\
				 "mov	r0, lr\n"					\
				 "mov	r1, sp\n"					\
				 "mov	r2, r11\n"					\
				 "push	{r0, r1, r2, r7}\n"				\
				 "mov	r0, sp\n"					\
				 "ldr	r1, 1f\n"					\
				 "bl	%c[call]\n"					\
				 "pop	{r0, r1, r2, r3}\n"				\
				 "bx	r0\n"						\
				 ".balign 4\n"						\
			"1:	 .word	%c[timer]\n"					\
				 : : [call] "i"(fwtrace_call_timer), [timer] "i"(function)); \
	}
/* clang-format on */

#endif

FWTRACE_END_C
