/* Works for a while and then hangs, or works for ever if "e" is typed at the console. */
#include <stdbool.h>
#include <stdint.h>

#include "platform/console.h"
#include "platform/irq.h"
#include "trace/fwtrace.h"

#define CALLED __attribute__((noinline))
#define ROUNDS 150

static volatile uint32_t total;

CALLED static void light(void)
{
	total++;
}

CALLED static void heavy(void)
{
	for (int n = 0; n < 40; n++)
		total += n;
	light();
}

CALLED static void wait_for_ever(void)
{
	console_print("hung\n");
	irq_save();
	for (;;)
		;
}

int main(void)
{
	bool is_endless = console_get() == 'e';

	for (uint32_t round = 0; is_endless || round < ROUNDS; round++) {
		heavy();
		light();
	}
#ifdef CONFIG_TRACE_RTT
	fwtrace_mark("done");
	fwtrace_flush();
#endif
	wait_for_ever();
}
