#include "platform/tick.h"

#include <stddef.h>

#include "drivers/intc.h"
#include "drivers/timer.h"
#include "platform/clock.h"
#include "platform/internal.h"

#define MIN_PERIOD 2

PLATFORM_INLINE void start_timer(uint32_t period)
{
	/* SysTick is an exception of the core, and does not pass through the NVIC. */
	if (!IS_ENABLED(CONFIG_ARCH_ARMV7M))
		intc_enable(&this_board.intc, this_board.timer.irq);
	tick_timer_start(&this_board.timer, period);
}

#ifdef CONFIG_TICK_SHARED

static struct {
	uint32_t tick_period, poll_period; /* 0 if not wanted */
	irq_handler_fn *poll;
	/* Of so many interrupts the last is the tick, and the others poll. 0 with no tick. */
	uint32_t turns, turn;
} shared;

/* The tick takes one turn from the poll, so a turn lasts at most half the poll's period. */
static uint32_t count_turns(void)
{
	uint32_t fewest = shared.tick_period / (shared.poll_period / 2) + 2;

	if (shared.tick_period / fewest < MIN_PERIOD)
		return 1;
	/* A divisor keeps the tick's rate exact. */
	for (uint32_t turns = fewest; turns < 2 * fewest; turns++)
		if (shared.tick_period % turns == 0 && shared.tick_period / turns >= MIN_PERIOD)
			return turns;
	return fewest;
}

static void set_tick(uint32_t period, irq_handler_fn *handler)
{
	irq_state_t state = irq_save();

	tick_timer_stop(&this_board.timer);
	platform_tick_handler = handler;
	shared.tick_period = period;
	shared.turn = 0;
	shared.turns = !period ? 0 : shared.poll_period ? count_turns() : 1;
	if (period || shared.poll_period)
		start_timer(period ? period / shared.turns : shared.poll_period);
	irq_restore(state);
}

void tick_poll_start(uint32_t period, irq_handler_fn *poll)
{
	irq_state_t state = irq_save();

	if (period && period < MIN_PERIOD)
		period = MIN_PERIOD;
	shared.poll_period = period < tick_timer_max_period ? period : tick_timer_max_period;
	shared.poll = period ? poll : NULL;
	set_tick(shared.tick_period, platform_tick_handler);
	irq_restore(state);
}

FWTRACE_SKIP irq_handler_fn *platform_next_tick_handler(void)
{
	if (!shared.turns || ++shared.turn < shared.turns)
		return shared.poll;
	shared.turn = 0;
	return platform_tick_handler;
}

#elif defined(CONFIG_SAMPLE_TIMER_SHARED)

#define set_tick platform_set_tick

#else

PLATFORM_INLINE void set_tick(uint32_t period, irq_handler_fn *handler)
{
	tick_timer_stop(&this_board.timer);
	platform_tick_handler = handler;
	if (period)
		start_timer(period);
}

#endif

bool tick_start(uint32_t hz, irq_handler_fn *handler)
{
	uint32_t period = hz ? clock_hz() / hz : 0;

	if (period < MIN_PERIOD || period > tick_timer_max_period)
		return false;
	set_tick(period, handler);
	return true;
}

void tick_stop(void)
{
	/* The controller may still hold a tick that fell due while interrupts were masked. */
	set_tick(0, NULL);
}

bool tick_is_available(void)
{
#ifdef CONFIG_ARCH_ARMV7M
	return SysTick_Handler == arch_default_systick_handler;
#else
	return true;
#endif
}
