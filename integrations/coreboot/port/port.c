/* Attaches the function tracer to a coreboot stage. */
#include <arch/cpu.h>
#include <console/streams.h>
#include <console/uart.h>
#include <cpu/x86/tsc.h>
#include <pc80/i8254.h>
#include <symbols.h>

#include "runtime/fwtrace.h"
#include "runtime/fwtrace_port.h"
#include "stage.h"

static bool started, console_ready;

/* The tracer's start line, while there is no console to send it to. */
static char held[160];
static size_t held_size;

#if FWTRACE_CORES > 1
/* Only code on the boot CPU's main stack is traced. The runtime ignores a higher number. */
FWTRACE_SKIP unsigned int fwtrace_port_core(void)
{
	uintptr_t depth = (uintptr_t)_estack - (uintptr_t)__builtin_dwarf_cfa();

	return depth <= CONFIG_STACK_SIZE ? 0 : FWTRACE_CORES;
}

/* Keeps the other CPUs' text out of the tracer's lines. */
static volatile uint8_t uart_taken;

/* The wait ends after half a second or more, as an SMI that prints may have stopped the holder. */
FWTRACE_SKIP static void take_uart(void)
{
	uint32_t start = rdtsc().lo;

	while (__atomic_exchange_n(&uart_taken, 1, __ATOMIC_ACQUIRE) &&
	       !((rdtsc().lo - start) >> 31))
		cpu_relax();
}

#define release_uart() __atomic_store_n(&uart_taken, 0, __ATOMIC_RELEASE)
#define is_traced()    (fwtrace_port_core() == 0)
#else
#define take_uart()    ((void)0)
#define release_uart() ((void)0)
#define is_traced()    true
#endif

/* The UART alone, if there is one: the trace would push all else out of the CBMEM console. */
FWTRACE_SKIP void fwtrace_port_write(const char *bytes, size_t size)
{
	if (!console_ready) {
		while (size-- && held_size < sizeof(held))
			held[held_size++] = *bytes++;
		return;
	}
	take_uart();
	for (size_t i = 0; i < size; i++) {
		if (!CONFIG(CONSOLE_SERIAL)) {
			console_tx_byte(bytes[i]);
			continue;
		}
		if (bytes[i] == '\n')
			__uart_tx_byte('\r');
		__uart_tx_byte(bytes[i]);
	}
	console_tx_flush();
	release_uart();
}

/* coreboot runs with interrupts off, so no handler ever has to ask. */
FWTRACE_SKIP bool fwtrace_port_can_write(size_t size)
{
	(void)size;
	return false;
}

FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void)
{
	return 0;
}

/* tsc_freq_mhz() would keep its measurement, and so take that work out of the traced stage. */
FWTRACE_SKIP static uint32_t clock_rate(void)
{
	unsigned long mhz = CONFIG(UNKNOWN_TSC_RATE) ? calibrate_tsc_with_pit() : tsc_freq_mhz();

	return mhz <= UINT32_MAX / 1000000 ? mhz * 1000000 : 0;
}

FWTRACE_SKIP void trace_stage_start(void)
{
	if (FWTRACE_RING && !started) {
		started = true;
		fwtrace_start(clock_rate());
	}
}

FWTRACE_SKIP void trace_console_ready(void)
{
	if (console_ready)
		return;
	console_ready = true;
	if (started) {
		fwtrace_pause();
		fwtrace_port_write(held, held_size);
		fwtrace_resume();
	} else {
		started = true;
		fwtrace_start(FWTRACE_RING ? clock_rate() : 0);
	}
}

/* A byte on a real UART outlasts the threshold, so printk()'s helpers would fill the log. */
FWTRACE_SKIP void trace_printk_begin(void)
{
	if (is_traced())
		fwtrace_pause();
	else
		take_uart();
}

FWTRACE_SKIP void trace_printk_end(void)
{
	if (is_traced())
		fwtrace_resume();
	else
		release_uart();
}

FWTRACE_SKIP void trace_stage_end(void)
{
	fwtrace_pause();
	fwtrace_flush();
	/* prog_run() returns for some programs, such as Intel's reference code. */
	fwtrace_resume();
}
