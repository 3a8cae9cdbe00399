/* Attaches the function tracer to this project's boards. */
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/hooks.h"
#include "trace/fwtrace.h"
#include "trace/fwtrace_port.h"
#include "trace_port/crash_registers.h"

/*
 * No UART driver here reports the free space in its FIFO. But the tracer's first line is longer
 * than any of those FIFOs, so a UART that has never made the tracer wait is an emulated one.
 */
static bool console_has_waited;

/* Each core sends its own ring. */
#define SHARED_CONSOLE (FWTRACE_RING && CONFIG_CORES > 1)

/* In .data, since a retained ring is sent before .bss is cleared. */
static volatile bool wants_console[CONFIG_CORES] __attribute__((section(".data")));

static void want_console(bool wanted)
{
	cpu_barrier();
	wants_console[cpu_number()] = wanted;
	cpu_barrier();
}

static bool any_wants_console(unsigned int first, unsigned int end)
{
	for (unsigned int core = first; core < end; core++)
		if (wants_console[core])
			return true;
	return false;
}

/*
 * Burns's mutual exclusion: give way to lower-numbered cores, then wait for higher-numbered ones.
 * It needs no exclusive loads and stores, which may abort or never succeed with the data cache off.
 * The wait ends after a second, in case a core crashed while holding the lock.
 */
static void lock_console(void)
{
	uint32_t start = clock_now_inline();
	unsigned int self = cpu_number();

	while (clock_now_inline() - start < clock_hz()) {
		want_console(!any_wants_console(0, self));
		if (wants_console[self] && !any_wants_console(0, self) &&
		    !any_wants_console(self + 1, CONFIG_CORES))
			break;
	}
	cpu_barrier();
}

void fwtrace_port_write(const char *bytes, size_t size)
{
	if (SHARED_CONSOLE)
		lock_console();
	if (!FWTRACE_TEXT)
		console_write_records(bytes, size);
	for (size_t i = 0; FWTRACE_TEXT && i < size; i++) {
		if (!console_ready())
			console_has_waited = true;
		console_put(bytes[i]);
	}
	/* The sampler's handler may have interrupted code that had just found the UART ready. */
	while (FWTRACE_SAMPLE && irq_current() && !console_ready())
		;
	if (SHARED_CONSOLE)
		want_console(false);
}

bool fwtrace_port_is_mid_line(void)
{
	return console_is_mid_line();
}

bool fwtrace_port_can_write(MAYBE_UNUSED size_t size)
{
	return !console_has_waited;
}

unsigned int fwtrace_port_interrupt(void)
{
	return irq_current();
}

unsigned int fwtrace_port_core(void)
{
	return cpu_number();
}

static void start_tracing(void)
{
	/* After a warm reset, send the events that led up to it at once. */
	if (fwtrace_start(clock_hz()))
		fwtrace_flush();
}

static void finish_tracing(MAYBE_UNUSED int status)
{
	fwtrace_pause();
	fwtrace_flush();
}

static void dump_crash(MAYBE_UNUSED const struct fault *fault)
{
#if !FWTRACE_RING
	fwtrace_crash(NULL, NULL, 0);
#elif defined(CONFIG_TRACE_CRASH_DUMP)
	const struct fwtrace_register registers[] = CRASH_REGISTERS(fault);

	fwtrace_crash(fault->cause, registers, sizeof(registers) / sizeof(registers[0]));
#endif
	fwtrace_flush();
}

#if CONFIG_TRACE_RING_RETAINED
HOOK_EARLY(10, start_tracing);
#else
HOOK_BEFORE_MAIN(10, start_tracing);
#endif
HOOK_EXIT(80, finish_tracing);
HOOK_FAULT(80, dump_crash);
