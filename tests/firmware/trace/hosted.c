/*
 * The ring in a host program, whose clock moves only when a function says so. The first argument
 * names a scenario, and the second is the clock at the start. test_ring.py builds and runs it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fwtrace_internal.h"

#define GHZ 1000000000u

static uint64_t now;
static void (*in_mid_line)(void);
static unsigned int lines_free;
static void *tracer_state;
static char tasks[8];

FWTRACE_SKIP void fwtrace_port_write(const char *bytes, size_t size)
{
	void (*preempt)(void) = bytes[1] == 'R' ? in_mid_line : NULL;

	lines_free -= lines_free != 0;
	fwrite(bytes, 1, size / 2, stdout);
	if (preempt) {
		in_mid_line = NULL;
		preempt();
	}
	fwrite(bytes + size / 2, 1, size - size / 2, stdout);
}

FWTRACE_SKIP bool fwtrace_port_can_write(size_t size)
{
	return lines_free && size <= 80;
}

FWTRACE_SKIP uint32_t fwtrace_port_clock(void)
{
	return (uint32_t)now;
}

FWTRACE_SKIP uint64_t fwtrace_port_clock64(void)
{
	return now;
}

FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void)
{
	return 0;
}

FWTRACE_SKIP void *fwtrace_port_memory(void)
{
	return tracer_state;
}

FWTRACE_SKIP void fwtrace_port_set_memory(void *state)
{
	tracer_state = state;
}

static void spend(uint64_t ticks)
{
	now += ticks;
}

static void quick(void)
{
	now += 100;
}

static void urgent(void)
{
	now += 300;
}

static void slow(void)
{
	for (int i = 0; i < 10; i++)
		quick();
	now += 5000;
}

FWTRACE_SKIP static void repeat(void (*function)(void), int count)
{
	while (count--)
		function();
}

FWTRACE_SKIP static void one_call(void)
{
	spend(2000);
}

FWTRACE_SKIP static void ten_seconds(void)
{
	fwtrace_set_clock_rate(3 * GHZ);
	spend(30ull * GHZ);
	repeat(quick, 300);
}

FWTRACE_SKIP static void many_calls(void)
{
	fwtrace_task_switch(&tasks[0], "the first task");
	repeat(slow, 400);
}

FWTRACE_SKIP static void unknown_notes(void)
{
	quick();
	fwtrace_note4(900, 1, 2, 3, 4);
	fwtrace_note_name(901, "from a later release", 5);
	fwtrace_mark("known");
	quick();
}

FWTRACE_SKIP static void threshold(void)
{
	repeat(slow, 100);
#if FWTRACE_RING_MIN_NS
	fwtrace_set_min_ns(0);
	repeat(urgent, 3);
	fwtrace_set_min_ns(301);
	repeat(urgent, 5);
#endif
}

static void nested(int depth)
{
	now += 10;
	if (depth)
		nested(depth - 1);
	quick();
}

/* Its sums pass 32 bits, the clock changes rate, and some calls overflow the shadow stack. */
FWTRACE_SKIP static void short_calls(void)
{
	repeat(slow, 100);
	nested(3);
	nested(30);
	nested(100);
	repeat(urgent, 500000);
	fwtrace_set_clock_rate(GHZ / 2);
	repeat(slow, 10);
}

FWTRACE_SKIP static void urgent_task(void)
{
	fwtrace_task_switch(&tasks[1], "urgent");
	repeat(urgent, 2000);
	fwtrace_task_switch(&tasks[0], "idle");
}

FWTRACE_SKIP static void preempted_sender(void)
{
	in_mid_line = urgent_task;
	many_calls();
}

FWTRACE_SKIP static void fatal_task(void)
{
	fwtrace_task_switch(&tasks[1], "urgent");
	repeat(quick, 2000);
	repeat(urgent, 7);
	fwtrace_crash("fault", NULL, 0);
	fwtrace_flush();
	exit(0);
}

FWTRACE_SKIP static void fault_during_drain(void)
{
	many_calls();
	in_mid_line = fatal_task;
	fwtrace_drain();
}

/* The console takes one line after each 5 calls, and then none during a burst. */
FWTRACE_SKIP static void never_wait(void)
{
	for (int i = 0; i < 100; i++) {
		lines_free = 1 + (i < 5);
		fwtrace_try_drain();
		repeat(urgent, 5);
	}
	for (lines_free = 1; !fwtrace_try_drain(); lines_free = 1)
		;
	puts("burst");
	lines_free = 0;
	repeat(quick, 5000);
	fwtrace_try_drain();
	puts("burst over");
}

#if FWTRACE_RTT
/* RTT's control block, as a probe sees it. */
struct probe_view {
	char id[16];
	uint32_t up_count, down_count;
	struct {
		const char *name;
		char *buffer;
		uint32_t size, write, read, flags;
	} up[2];
};

#if FWTRACE_RTT_CHANNEL
struct probe_view _SEGGER_RTT = { "SEGGER RTT", 2 };

FWTRACE_SKIP int SEGGER_RTT_ConfigUpBuffer(unsigned int channel, const char *name, void *buffer,
					   unsigned int size, unsigned int flags)
{
	_SEGGER_RTT.up[channel] = (__typeof__(*_SEGGER_RTT.up)){ name, buffer, size, 0, 0, flags };
	return 0;
}
#else
extern struct probe_view _SEGGER_RTT;
#endif

FWTRACE_SKIP static void poll_rtt(void)
{
	__typeof__(*_SEGGER_RTT.up) *up = &_SEGGER_RTT.up[FWTRACE_RTT_CHANNEL];

	if (strcmp(_SEGGER_RTT.id, "SEGGER RTT") || _SEGGER_RTT.up_count != FWTRACE_RTT_CHANNEL + 1)
		abort();
	for (; up->read != up->write; up->read = (up->read + 1) % up->size)
		putchar(up->buffer[up->read]);
}

FWTRACE_SKIP static void probed(void)
{
	fwtrace_task_switch(&tasks[0], "the first task");
	for (int i = 0; i < 400; i++) {
		slow();
		poll_rtt();
	}
	fwtrace_drain();
	poll_rtt();
	fwtrace_flush();
	poll_rtt();
	exit(0);
}
#endif

#if FWTRACE_RING_PORT_MEMORY
static char cache[6000], dram[100000];

static void move_to_dram(void)
{
	if (fwtrace_set_memory(dram, 100) || fwtrace_set_memory(cache + 8, sizeof(cache) - 8) ||
	    !fwtrace_set_memory(dram + 1, sizeof(dram) - 1))
		abort();
	memset(cache, 0xa5, sizeof(cache));
	repeat(slow, 100);
}

FWTRACE_SKIP static void moved(void)
{
	fwtrace_task_switch(&tasks[0], "the first task");
	repeat(slow, 5);
	move_to_dram();
}

static void hang(void)
{
	fwrite(dram, 1, sizeof(dram), stdout);
	exit(0);
}

FWTRACE_SKIP static void dumped(void)
{
	moved();
	fwtrace_mark("about to hang");
	hang();
}
#endif

FWTRACE_SKIP int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
#define SCENARIO(name) { #name, name }
		SCENARIO(one_call),
		SCENARIO(ten_seconds),
		SCENARIO(many_calls),
		SCENARIO(unknown_notes),
		SCENARIO(threshold),
		SCENARIO(short_calls),
		SCENARIO(preempted_sender),
		SCENARIO(fault_during_drain),
		SCENARIO(never_wait),
#if FWTRACE_RTT
		SCENARIO(probed),
#endif
#if FWTRACE_RING_PORT_MEMORY
		SCENARIO(moved),
		SCENARIO(dumped),
#endif
	};

	now = argc > 2 ? strtoull(argv[2], NULL, 0) : 0;
#if FWTRACE_RING_PORT_MEMORY
	quick(); /* the tracer has no memory yet */
	if (!fwtrace_set_memory(cache, sizeof(cache)))
		abort();
#endif
	fwtrace_start(GHZ);
	for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++)
		if (!strcmp(argv[1], scenarios[i].name))
			scenarios[i].run();
	fwtrace_flush();
	return 0;
}
