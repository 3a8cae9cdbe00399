#include "platform/tick.h"

#include <stddef.h>

#include "drivers/intc.h"
#include "drivers/timer.h"
#include "platform/clock.h"
#include "platform/internal.h"

#define MIN_PERIOD 2

bool tick_start(uint32_t hz, irq_handler_fn *handler)
{
	uint32_t period = hz ? clock_hz() / hz : 0;

	if (period < MIN_PERIOD || period > tick_timer_max_period)
		return false;
	tick_timer_stop(&this_board.timer);
	platform_tick_handler = handler;
	/* SysTick is an exception of the core, and does not pass through the NVIC. */
	if (!IS_ENABLED(CONFIG_ARCH_ARMV7M))
		intc_enable(&this_board.intc, this_board.timer.irq);
	tick_timer_start(&this_board.timer, period);
	return true;
}

void tick_stop(void)
{
	tick_timer_stop(&this_board.timer);
	/* The controller may still hold a tick that fell due while interrupts were masked. */
	platform_tick_handler = NULL;
}
