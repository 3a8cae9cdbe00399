/* Uses the tracer as an RTOS with six tasks does, and prints how much stack that took. */
#include <stdio.h>

#include "platform/tick.h"
#include "trace/fwtrace.h"

#define PAINT       0x5a5a5a5au
#define PAINT_WORDS 128

static const char *const names[] = { "control", "sensor", "logger", "network", "Tmr Svc", "IDLE" };
static volatile unsigned int sink;

static void leaf(void)
{
	sink++;
}

static void on_tick(void)
{
	static unsigned int turn;

	turn = (turn + 1) % 6;
	fwtrace_task_switch(&names[turn], names[turn]);
}

/* What a task does. It sends nothing. */
FWTRACE_INLINE void work(unsigned int round)
{
	fwtrace_task_switch(&names[round % 6], names[round % 6]);
	fwtrace_span_begin("control loop");
	for (unsigned int i = 0; i < round % 23; i++)
		leaf();
	for (unsigned int i = 0; i < 3000 * (round % 5 == 0); i++)
		sink++;
	fwtrace_span_end("control loop");
}

/* The benchmark looks for masked periods between the two calls of this. */
__attribute__((noinline)) FWTRACE_SKIP void measure_here(void);
__attribute__((noinline)) FWTRACE_SKIP void measure_here(void)
{
	sink++;
}

FWTRACE_SKIP int main(void)
{
	volatile uint32_t *sp;
	unsigned int deepest = 0;

	__asm__ volatile("mov %0, sp" : "=r"(sp));
	fwtrace_drain();
	measure_here();
	for (unsigned int round = 0; round < 60; round++) {
		for (int i = 1; i <= PAINT_WORDS; i++)
			sp[-i] = PAINT;
		work(round);
		for (unsigned int i = deepest + 1; i <= PAINT_WORDS; i++)
			deepest = *(sp - i) == PAINT ? deepest : i;
		if (round % 20 < 12)
			fwtrace_drain();
	}
	tick_start(1000, on_tick);
	for (unsigned int round = 0; round < 300; round++) {
		leaf();
		if (round % 30 == 0)
			fwtrace_drain();
	}
	tick_stop();
	measure_here();
	printf("stack=%u\n", 4 * deepest);
	return 0;
}
