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

void fwtrace_port_write(const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (!console_ready())
			console_has_waited = true;
		console_put(bytes[i]);
	}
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
	fwtrace_start(clock_hz());
}

static void finish_tracing(MAYBE_UNUSED int status)
{
	fwtrace_pause();
	fwtrace_flush();
}

static void dump_crash(MAYBE_UNUSED const struct fault *fault)
{
	fwtrace_crash(NULL, 0);
	fwtrace_flush();
}

HOOK_BEFORE_MAIN(10, start_tracing);
HOOK_EXIT(80, finish_tracing);
HOOK_FAULT(80, dump_crash);
