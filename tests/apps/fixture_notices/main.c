/* Makes text mode print every notice: a handler calls faster than the console can send. */
#include "platform/tick.h"
#include "trace/fwtrace.h"

static volatile int leaves;

static void leaf(void)
{
	leaves++;
}

static void on_tick(void)
{
	tick_stop();
	for (int i = 0; i < 20; i++)
		leaf();
}

int main(void)
{
	fwtrace_relocated();
	tick_start(1000, on_tick);
	while (!leaves)
		;
	return 0;
}
