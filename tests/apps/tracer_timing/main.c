/*
 * Functions of known cost on mps2-an385: each name ends in its count of instructions.
 * The clock is SysTick or the FPGA's counter, and the tick runs throughout.
 */
#include "burn.h"
#include "platform/hooks.h"
#include "platform/reg.h"
#include "platform/tick.h"
#include "scheduler.h"

#define FPGA_COUNTER       0x40028018
#define FPGA_PRESCALE      0x4002801c
#define SYST_CSR           0xe000e010
#define SYST_CSR_CLKSOURCE (1u << 2)
#define SYST_RVR           0xe000e014

#define KNOWN(name, instructions)               \
	static void name##_##instructions(void) \
	{                                       \
		burn(instructions);             \
	}

KNOWN(leaf, 1000)
KNOWN(long, 100000)
KNOWN(handler, 4000)
KNOWN(slow_clock, 20000)
KNOWN(red, 50000)
KNOWN(blue, 30000)

/* Without the correction, the hooks would add a tenth to this. */
static void parent_20000(void)
{
	for (int i = 0; i < 40; i++) {
		burn(496); /* the loop and the call are the other 4 */
		leaf_1000();
	}
}

static void sends_10000(void)
{
	burn(5000);
	fwtrace_drain();
	burn(5000);
}

static void on_tick(void)
{
	handler_4000();
	scheduler_tick();
}

static void red_task(void)
{
	for (int i = 0; i < 10; i++)
		red_50000();
}

static void blue_task(void)
{
	for (int i = 0; i < 20; i++)
		blue_30000();
}

static void slow_the_clock(void)
{
#if CONFIG_TRACE_CLOCK_SYSTICK
	/* The board's reference clock. */
	reg_write32(SYST_RVR, 1000 - 1);
	reg_write32(SYST_CSR, reg_read32(SYST_CSR) & ~SYST_CSR_CLKSOURCE);
	fwtrace_set_clock_rate(1000000);
#else
	reg_write32(FPGA_PRESCALE, 5 - 1);
	fwtrace_set_clock_rate(CONFIG_TIMER_HZ / 5);
#endif
}

FWTRACE_SKIP static void wrap_in_40_ms(void)
{
	reg_write32(FPGA_COUNTER, -(CONFIG_TIMER_HZ / 25));
}

HOOK_EARLY(00, wrap_in_40_ms);

int main(void)
{
	tick_start(1000, on_tick);
	for (int i = 0; i < 20; i++) {
		parent_20000();
		long_100000();
		sends_10000();
	}
	scheduler_run(red_task, "red", blue_task, "a rather long name, in \"quotes\"");
	slow_the_clock();
	for (int i = 0; i < 10; i++)
		slow_clock_20000();
	return 0;
}
