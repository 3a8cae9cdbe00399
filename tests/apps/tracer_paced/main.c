/* An instrumented 1 kHz tick, on a console that cannot keep up with it. */
#include <stdio.h>

#include "trace/fwtrace.h"
#include "platform/clock.h"
#include "platform/tick.h"

#ifndef STEPS
#define STEPS 100
#endif

static volatile unsigned int ticks, sink;

static void count_tick(void)
{
	ticks++;
}

static void on_tick(void)
{
	count_tick();
}

static void step(void)
{
	sink++;
}

int main(void)
{
	uint32_t start = clock_now_inline();

	tick_start(1000, on_tick);
	for (int i = 0; i < STEPS; i++)
		step();
	/* No call keeps the console busy here: a handler that waited would starve this loop. */
	for (unsigned int last = ticks + 50; ticks < last;)
		;
	tick_stop();

	uint32_t elapsed = clock_now_inline() - start;

	fwtrace_pause();
	printf("ticks=%u ms=%u\n", ticks, (unsigned int)(elapsed / (clock_hz() / 1000)));
	return 0;
}
