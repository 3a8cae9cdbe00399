/* Attaches the function tracer to this project's boards. */
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/hooks.h"
#include "trace/fwtrace.h"
#include "trace/fwtrace_port.h"

/*
 * No driver here can say how much room its UART has. But the tracer's first line is longer than
 * any of their FIFOs, so a UART that took it without a wait is an emulator's.
 */
static bool console_has_waited;

/* Each core sends its own ring. The wait is bounded, in case the other died with the lock. */
#define SHARED_CONSOLE (FWTRACE_RING && CONFIG_CORES > 1)

/* In .data, since a retained ring is sent before .bss is cleared. */
static bool console_locked __attribute__((section(".data")));

static void lock_console(void)
{
	uint32_t start = clock_now_inline();

	while (__atomic_test_and_set(&console_locked, __ATOMIC_ACQUIRE) &&
	       clock_now_inline() - start < clock_hz())
		;
}

void fwtrace_port_write(const char *bytes, size_t size)
{
	if (SHARED_CONSOLE)
		lock_console();
	for (size_t i = 0; i < size; i++) {
		if (FWTRACE_TEXT && !console_ready())
			console_has_waited = true;
		console_put(bytes[i]);
	}
	if (SHARED_CONSOLE)
		__atomic_clear(&console_locked, __ATOMIC_RELEASE);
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
	/* After a warm reset, what led to it is sent at once. */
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
	const struct fwtrace_register registers[] = {
		{ "pc", fault->pc },           { "lr", fault->lr },
		{ "sp", fault->sp },           { "psr", fault->psr },
		{ "status", fault->status },   { "address", fault->address },
		{ "r0", fault->registers[0] }, { "r1", fault->registers[1] },
		{ "r2", fault->registers[2] }, { "r3", fault->registers[3] },
	};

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
