/*
 * The function tracer's interface. Functions that the configuration leaves out compile to nothing,
 * so callers need no #if. Each acts on the calling core, and is safe in any interrupt handler that
 * the tracer can mask. A handler that it cannot mask, such as an NMI's, may call only the functions
 * that end a run: fwtrace_fault_entered(), fwtrace_crash() and fwtrace_flush().
 */
#pragma once

#include "fwtrace_compiler.h"
#include "fwtrace_config.h"
#include "fwtrace_wire.h"

FWTRACE_BEGIN_C

/* Turns a function's name into the address that the filters take. */
#define FWTRACE_ADDRESS(function) ((uintptr_t)(function))

/* Names are copied when they are passed, and cut to this length (40 bytes). */
#define FWTRACE_NAME_MAX FWTRACE_WIRE_NAME_MAX

struct fwtrace_register {
	const char *name;
	uintptr_t value;
};

/* FWTRACE_DECLARE declares a function. FWTRACE_OMIT defines an inline stub in its place. */
#define FWTRACE_DECLARE(signature, body) signature;
#define FWTRACE_OMIT(signature, body) \
	FWTRACE_INLINE signature      \
	{                             \
		body;                 \
	}

#if FWTRACE
#define FWTRACE_API FWTRACE_DECLARE
#else
#define FWTRACE_API FWTRACE_OMIT
#endif
#if FWTRACE_RING
#define FWTRACE_RING_API FWTRACE_DECLARE
#else
#define FWTRACE_RING_API FWTRACE_OMIT
#endif
/* The sampler has these two sets too. */
#if FWTRACE || FWTRACE_SAMPLE
#define FWTRACE_COMMON_API FWTRACE_DECLARE
#else
#define FWTRACE_COMMON_API FWTRACE_OMIT
#endif
#if FWTRACE_RING || FWTRACE_SAMPLE
#define FWTRACE_DRAIN_API FWTRACE_DECLARE
#else
#define FWTRACE_DRAIN_API FWTRACE_OMIT
#endif
#if FWTRACE_RING && FWTRACE_RING_RETAINED
#define FWTRACE_RETAINED_API FWTRACE_DECLARE
#else
#define FWTRACE_RETAINED_API FWTRACE_OMIT
#endif
#if FWTRACE_RING && FWTRACE_RING_MIN_NS
#define FWTRACE_THRESHOLD_API FWTRACE_DECLARE
#elif FWTRACE_RING && (!defined(__clang__) || __clang_major__ >= 14)
/* A stub would let a ring keep every call, although the firmware asked it not to. */
#define FWTRACE_THRESHOLD_API(signature, body) \
	signature __attribute__((__error__("set CONFIG_TRACE_RING_MIN_NS above 0 to use this")));
#elif FWTRACE_RING
#define FWTRACE_THRESHOLD_API FWTRACE_DECLARE /* a call fails to link */
#else
#define FWTRACE_THRESHOLD_API FWTRACE_OMIT
#endif
#if FWTRACE_RING && FWTRACE_RING_PORT_MEMORY
#define FWTRACE_MEMORY_API FWTRACE_DECLARE
#else
#define FWTRACE_MEMORY_API FWTRACE_OMIT
#endif
#if FWTRACE_RING && FWTRACE_RING_CONSOLE_LINES
#define FWTRACE_CONSOLE_API FWTRACE_DECLARE
#else
#define FWTRACE_CONSOLE_API FWTRACE_OMIT
#endif
#if (FWTRACE || FWTRACE_SAMPLE) && FWTRACE_TASKS
#define FWTRACE_TASK_API FWTRACE_DECLARE
#else
#define FWTRACE_TASK_API FWTRACE_OMIT
#endif

/* clang-format off */

/*
 * Starts tracing; until then the hooks do nothing. Only the ring uses the clock's rate. The
 * console must work, unless the ring is retained. Returns true if a retained ring holds events
 * that an earlier boot or stage did not send. They are sent before the new ones.
 */
FWTRACE_API(bool fwtrace_start(uint32_t clock_hz), (void)clock_hz; return false)

/* Call this from the new copy of code that has moved. It sends what the old copy recorded. */
FWTRACE_API(void fwtrace_relocated(void), )

/* Sends all that has not been sent, waiting for the console. Call it at the end of a run. */
FWTRACE_COMMON_API(void fwtrace_flush(void), )

/* Stop and restart the recording of calls and samples. Each pause needs its own resume. */
FWTRACE_COMMON_API(void fwtrace_pause(void), )
FWTRACE_COMMON_API(void fwtrace_resume(void), )

/*
 * For a fault handler: ends tracing and, in ring mode, records the registers and a backtrace.
 * Follow it with fwtrace_flush(), or with a reset if the ring is retained.
 */
FWTRACE_API(void fwtrace_crash(const char *reason, const struct fwtrace_register *registers,
			       size_t count),
	    (void)reason; (void)registers; (void)count)

/* Filters, to be set after the start. A call is recorded if it passes all that are set. */

/* Leaves out calls nested more than `depth` deep. 0 lifts the limit. */
FWTRACE_API(void fwtrace_limit_depth(unsigned int depth), (void)depth)
/*
 * Records only, or leaves out, the functions from `start` up to but not including `end`.
 * Returns false if there are four ranges already, or tracing has not started.
 */
FWTRACE_API(bool fwtrace_include_range(uintptr_t start, uintptr_t end),
	    (void)start; (void)end; return true)
FWTRACE_API(bool fwtrace_exclude_range(uintptr_t start, uintptr_t end),
	    (void)start; (void)end; return true)
/* Recording starts when one function is called, and stops whenever the other returns. */
FWTRACE_API(void fwtrace_start_at(uintptr_t function), (void)function)
FWTRACE_API(void fwtrace_stop_at(uintptr_t function), (void)function)
FWTRACE_API(void fwtrace_clear_filters(void), )

/* The ring. The first three also serve the sampler, of which they send only whole lines. */

/* For the idle loop: sends the ring's content, if anything was recorded since the last time. */
FWTRACE_DRAIN_API(void fwtrace_drain(void), )
/*
 * The same, but it never waits: it sends lines while fwtrace_port_can_write() says yes. Call it
 * when idle, or from a transmit or DMA interrupt. Returns true if nothing is left to send.
 */
FWTRACE_DRAIN_API(bool fwtrace_try_drain(void), return true)
/* With CONFIG_TRACE_TASKS: from now on the hooks never send, as after the first drain. */
FWTRACE_DRAIN_API(void fwtrace_store_only(void), )
/*
 * From now on keeps only calls that take at least `ns`; 0 keeps all. Returns false if tracing has
 * not started. In ring mode, a call does not compile unless CONFIG_TRACE_RING_MIN_NS is above 0.
 */
FWTRACE_THRESHOLD_API(bool fwtrace_set_min_ns(uint32_t ns), (void)ns; return false)
/*
 * With CONFIG_TRACE_RING_PORT_MEMORY: gives the tracer the memory for its state and ring. Call it
 * before fwtrace_start(), and again, outside handlers, to move them; the old memory is then free.
 * Returns false, and changes nothing, if the size is too small, if the two overlap, or during a
 * send. fwtrace_memory_min() is always enough.
 */
FWTRACE_MEMORY_API(bool fwtrace_set_memory(void *memory, size_t size),
		   (void)memory; (void)size; return false)
FWTRACE_MEMORY_API(size_t fwtrace_memory_min(void), return 0)
/* Call this right after the rate of the tracer's clock, or of the CPU's, has changed. */
FWTRACE_RING_API(void fwtrace_set_clock_rate(uint32_t clock_hz), (void)clock_hz)
/* If the clock can wrap between two traced calls, call this at least twice per wrap period. */
FWTRACE_RING_API(void fwtrace_poll_clock(void), )
/* Record a named point in time, or the two ends of a named span. Spans nest. */
FWTRACE_RING_API(void fwtrace_mark(const char *name), (void)name)
FWTRACE_RING_API(void fwtrace_span_begin(const char *name), (void)name)
FWTRACE_RING_API(void fwtrace_span_end(const char *name), (void)name)
/* Records a number, which the timeline draws as a counter. */
FWTRACE_RING_API(void fwtrace_value(const char *name, long value), (void)name; (void)value)
/*
 * With CONFIG_TRACE_RING_CONSOLE_LINES: call this after each byte that the console sends. There is
 * no need to leave out the tracer's own output.
 */
FWTRACE_CONSOLE_API(void fwtrace_console_byte(char byte), (void)byte)
/*
 * For the very start of a fault handler that goes on to fwtrace_crash(). The time between the two
 * is then not charged to the function that faulted.
 */
FWTRACE_RING_API(void fwtrace_fault_entered(void), )
/* Ends tracing before a jump to the next boot stage, whose fwtrace_start() takes over the ring. */
FWTRACE_RETAINED_API(void fwtrace_hand_over(void), )

/* Tasks, with CONFIG_TRACE_TASKS. `task` is any pointer that identifies one, but not NULL. */

/* The scheduler has picked this task. Call it before the task runs. `name` may be NULL. */
FWTRACE_TASK_API(void fwtrace_task_switch(const void *task, const char *name),
		 (void)task; (void)name)
/* Frees the task's shadow stack, so that a new task can use it. */
FWTRACE_TASK_API(void fwtrace_task_deleted(const void *task), (void)task)

/* clang-format on */

#if FWTRACE_FAULT_HANDLER
/* For a Cortex-M's vector table. Each makes a crash dump, and never returns. */
void HardFault_Handler(void);
void fwtrace_watchdog_handler(void);
#endif

FWTRACE_END_C
