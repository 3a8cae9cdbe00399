/* Every shape of call, repeated enough for the host's fast path, with interrupts. */
#include <setjmp.h>

#include "coresight_port/etm.h"
#include "platform/clock.h"
#include "platform/tick.h"

#define KEPT   __attribute__((noinline, used))
#define ROUNDS 150

static volatile int sink;
static jmp_buf escape;

KEPT static void leaf(int turns)
{
	while (turns--)
		sink++;
}

KEPT static void tail_calls(int n)
{
	sink += 2;
	leaf(n % 7);
}

KEPT static void tail_calls_twice(int n)
{
	sink += 3;
	tail_calls(n + 1);
}

/* A cycle of tail calls. */
KEPT static void circles(int n);

KEPT static void circles_back(int n)
{
	circles(n - 1 + (sink & 0));
}

static void circles(int n)
{
	if (n)
		circles_back(n);
}

KEPT static void recurses(int n)
{
	if (n)
		recurses(n - 1);
	sink += 6;
}

static inline __attribute__((always_inline)) void inlined(int n)
{
	for (int i = 0; i < n % 3; i++)
		leaf(i);
	sink += 7;
}

KEPT static void may_escape(int n)
{
	if (n % 47 == 46)
		longjmp(escape, 1);
	inlined(n);
}

KEPT static void dispatches(int n)
{
	static void (*const volatile table[])(int) = { leaf, tail_calls, tail_calls_twice };

	table[n % 3](n % 5);
	inlined(n + 1);
	table[n % 2](1);
}

KEPT static void on_tick(void)
{
	tail_calls(3);
	sink++;
}

KEPT static void one_round(int n)
{
	tail_calls_twice(n);
	dispatches(n);
	may_escape(n);
	recurses(n % 31);
	if (n % 16 == 0)
		circles(3);
}

int main(void)
{
	etm_start();
	tick_start(clock_hz() / 1000, on_tick);
	for (volatile int n = 0; n < ROUNDS; n++)
		if (!setjmp(escape))
			one_round(n);
	tick_stop();
	recurses(300); /* deeper than the fast path goes in one stretch */
	etm_stop();
	return 0;
}
