/* Functions of known cost on two cores of zynqmp: each name ends in its instructions. */
#include "../tracer_timing/burn.h"
#include "platform/clock.h"
#include "platform/cpu.h"

#define ROUNDS 300 /* enough to fill each ring */
#define BURST  6000

static volatile unsigned int turn;
static volatile bool second_done;

/*
 * QEMU counts both cores' instructions on one clock, and runs one core until it yields. So they
 * take turns between the functions that are timed.
 */
static void take_turn(unsigned int core)
{
	turn = !core;
	while (turn != core && !second_done)
		__asm__ volatile("yield");
}

static void first_3000(void)
{
	burn(3000);
}

static void second_5000(void)
{
	burn(5000);
}

static void in_burst(void)
{
	burn(2);
}

/* Both cores do little but send, without taking turns, so QEMU switches in mid-line. */
static void burst(void)
{
	turn = !cpu_number();
	for (int i = 0; i < BURST; i++)
		in_burst();
}

static void second_core(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		second_5000();
		take_turn(1);
	}
	burst();
}

FWTRACE_SKIP static void start_second_core(void)
{
	fwtrace_start(clock_hz());
	second_core();
	fwtrace_flush();
	second_done = true;
}

int main(void)
{
	if (!cpu_start(1, start_second_core))
		return 1;
	for (int i = 0; i < ROUNDS; i++) {
		first_3000();
		take_turn(0);
	}
	burst();
	while (!second_done)
		take_turn(0);
	return 0;
}
