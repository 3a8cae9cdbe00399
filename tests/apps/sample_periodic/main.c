/* Work that repeats at exactly the sampler's mean rate, in the ratio 3:1:1, and then a crash. */
#include <stdio.h>

#include "platform/clock.h"
#include "platform/tick.h"

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

#ifndef CONFIG_TRACE_SAMPLE_HZ
#define CONFIG_TRACE_SAMPLE_HZ 1000
#endif

#define TICKS       1000
#define TRIAL_TURNS 100

static volatile unsigned int ticks, calls;
static unsigned int unit = TRIAL_TURNS;

APART static void spin(unsigned int turns)
{
	while (turns--)
		__asm__ volatile("nop");
}

/* Each counts its calls, which keeps spin() from being a tail call. */
APART static void first(void)
{
	spin(3 * unit);
	calls++;
}

APART static void second(unsigned int size)
{
	volatile char array[size]; /* it needs a frame pointer */

	array[0] = 0;
	spin(unit);
	calls += array[0];
}

APART static void on_tick(void)
{
	spin(unit);
	ticks++;
}

APART static void fail(void)
{
#ifdef __arm__
	__asm__ volatile("udf 0");
#else
	__builtin_trap();
#endif
}

APART static void finish(void)
{
	fail();
	calls++;
}

/* The five units are to take five eighths of a tick. */
static void choose_unit(void)
{
	irq_state_t state = irq_save();
	uint32_t start = clock_now();

	spin(TRIAL_TURNS);
	unit = clock_hz() / CONFIG_TRACE_SAMPLE_HZ / 8 * TRIAL_TURNS / (clock_now() - start);
	irq_restore(state);
}

int main(void)
{
	choose_unit();
	tick_start(CONFIG_TRACE_SAMPLE_HZ, on_tick);

	uint32_t start = clock_now();

	while (ticks < TICKS) {
		/* Not WFI: under -icount, QEMU's reloading timers wake the core late. */
		for (unsigned int seen = ticks; seen == ticks;)
			;
		first();
		second(ticks % 8 + 1);
	}

	uint32_t period = (clock_now() - start) / TICKS;

	tick_stop();
	printf("period: %u%%\n",
	       (unsigned int)(100 * period / (clock_hz() / CONFIG_TRACE_SAMPLE_HZ)));
	finish();
	return 0;
}
