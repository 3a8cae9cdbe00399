/* Uninstrumented code whose calls are not plain branches with link. Built at -O2. */
#include "coresight_port/etm.h"
#include "platform/clock.h"
#include "platform/tick.h"

#define KEPT __attribute__((noinline, used))

#if defined(CONFIG_ARCH_ARMV7A)
/* A jump from ARM to Thumb code needs the linker's veneer. */
#define OTHER_STATE __attribute__((target("thumb")))
#else
#define OTHER_STATE
#endif

static volatile int sink, ticks;

KEPT static void leaf(void)
{
	sink++;
}

KEPT OTHER_STATE void far_away(void);
void far_away(void)
{
	sink += 2;
}

KEPT static void jumps_far(void)
{
	sink += 3;
	far_away();
}

KEPT static void ping(int n);

KEPT static void pong(int n)
{
	sink += 4;
	if (n)
		ping(n - 1);
}

static void ping(int n)
{
	sink += 5;
	pong(n);
}

static inline __attribute__((always_inline)) void inlined(void)
{
	sink += 6;
	leaf();
	sink += 7;
}

KEPT static void host(void)
{
	inlined();
	sink += 8;
}

KEPT static void on_tick(void)
{
	if (++ticks == 5)
		tick_stop();
}

KEPT static void interrupted(void)
{
	while (ticks < 5)
		sink++;
}

KEPT static void starts_trace(void)
{
	etm_start();
	leaf();
	sink += 9;
}

KEPT static void already_running(void)
{
	starts_trace();
	leaf();
	sink += 10;
}

int main(void)
{
	already_running();
	jumps_far();
	ping(9);
	for (int i = 0; i < 3; i++)
		host();
	tick_start(clock_hz() / 400, on_tick);
	interrupted();
	etm_stop();
	return 0;
}
