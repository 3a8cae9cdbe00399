/* Calls that are easy to attribute wrongly. tests/support/tracer.py lists the arcs. */
#include <setjmp.h>
#include <stdio.h>

#include "trace/fwtrace.h"
#include "platform/tick.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define TICKS         100

static volatile int sink;
static volatile unsigned int ticks;
static jmp_buf escape;

static void leaf(void)
{
	sink++;
}

ALWAYS_INLINE void inlined(void)
{
	sink++;
}

static void outer(void)
{
	inlined();
	inlined();
	leaf();
}

static void with_array(int size)
{
	volatile char array[size];

	array[0] = 1;
	inlined();
	sink += array[0];
}

/* Deeper than the shadow stack. */
static void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	sink++;
}

__attribute__((noinline)) FWTRACE_SKIP static void opted_out(void)
{
	leaf();
	sink++;
}

static void unseen(void)
{
	leaf();
}

static void pause_twice(void)
{
	fwtrace_pause();
	fwtrace_pause();
	unseen();
	fwtrace_resume();
	unseen();
	fwtrace_resume();
	fwtrace_resume(); /* one too many does no harm */
	leaf();
}

static void thrower(void)
{
	longjmp(escape, 1);
}

static void doomed(void)
{
	thrower();
}

static void catcher(void)
{
	for (volatile int i = 0; i < 3; i++)
		if (!setjmp(escape))
			doomed();
	inlined();
}

static void count_tick(void)
{
	if (++ticks == TICKS)
		tick_stop();
}

static void on_tick(void)
{
	count_tick();
}

int main(void)
{
	outer();
	with_array(sink + 8);
	recurse(99);
	opted_out();
	pause_twice();
	catcher();
	outer();
	tick_start(1000, on_tick);
	while (ticks < TICKS)
		;
	puts("done");
	return 0;
}
