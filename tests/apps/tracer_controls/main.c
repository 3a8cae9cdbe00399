/* The filters, marks and the other run-time controls. Each part has functions of its own. */
#include <setjmp.h>

#include "../tracer_timing/burn.h"
#include "platform/console.h"
#include "platform/reg.h"
#include "platform/tick.h"

#define FPGA_CLK100HZ 0x40028014

#define LEAF(name)             \
	static void name(void) \
	{                      \
		burn(10);      \
	}
#define CALLER(name, callee)   \
	static void name(void) \
	{                      \
		callee();      \
	}

LEAF(too_deep)
CALLER(depth_3, too_deep)
CALLER(depth_2, depth_3)

LEAF(below_excluded)
CALLER(excluded, below_excluded)

LEAF(included)
CALLER(not_included, included)

LEAF(outside_window)
LEAF(inside_window)
CALLER(window, inside_window)

static jmp_buf escape;

static void thrower(void)
{
	longjmp(escape, 1);
}

/* Its stack pointer is below the one that thrower() had. */
static void large_frame_10000(void)
{
	volatile char room[256];

	room[0] = 0;
	burn(10000 + room[0]);
}

static void catcher_10000(void)
{
	if (!setjmp(escape))
		thrower();
	large_frame_10000();
	burn(10000);
}

/* Longer than the 32-bit clock's period, with no call. QEMU skips the time asleep. */
static void silent_200_seconds(void)
{
	for (uint32_t start = reg_read32(FPGA_CLK100HZ); reg_read32(FPGA_CLK100HZ) - start < 20000;)
		cpu_wait_for_interrupt();
}

FWTRACE_SKIP static void poll_clock(void)
{
	fwtrace_poll_clock();
}

static void only(void (*function)(void), bool (*filter)(uintptr_t, uintptr_t))
{
	filter(FWTRACE_ADDRESS(function), FWTRACE_ADDRESS(function) + 2);
}

int main(void)
{
	fwtrace_span_begin("filters");
	fwtrace_limit_depth(3);
	depth_2();
	fwtrace_clear_filters();

	only(excluded, fwtrace_exclude_range);
	excluded();
	fwtrace_clear_filters();

	only(included, fwtrace_include_range);
	not_included();
	fwtrace_clear_filters();

	fwtrace_start_at(FWTRACE_ADDRESS(window));
	fwtrace_stop_at(FWTRACE_ADDRESS(window));
	for (int i = 0; i < 2; i++) {
		outside_window();
		window();
	}
	fwtrace_clear_filters();
	fwtrace_span_end("filters");

	fwtrace_mark("a name that is too long is cut after forty bytes");
	for (int i = 0; i < 2; i++) {
		fwtrace_drain();
		console_print("drained;"); /* no newline, which would add an event */
	}
	console_finish_line();
	catcher_10000();
	tick_start(2, poll_clock);
	silent_200_seconds();
	return 0;
}
