/*
 * Samples from the tick's timer. Each interrupt sets it for the next sample or the next tick,
 * whichever comes first. Both are kept on the free-running clock, so the tick's rate stays exact.
 */
#include "drivers/intc.h"
#include "drivers/timer.h"
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/internal.h"
#include "platform/tick.h"
#include "sample_port/timer.h"
#include "trace/fwtrace_sample.h"

#define MIN_PERIOD 2

/* Something that falls due `period` counts after `start`. A period of 0 never does. */
struct alarm {
	uint32_t start, period;
};

static struct alarm tick, sample;

#ifdef CONFIG_ARCH_ARMV7M

static const struct fwtrace_interrupted *interrupted;

static void on_systick(const struct fwtrace_interrupted *at)
{
	interrupted = at;
	interrupt_root();
}

FWTRACE_SAMPLE_HANDLER(sample_timer_handler, on_systick)

#else

/* start.S fills it in at each interrupt. They do not nest. */
struct fwtrace_interrupted arch_interrupted;
static const struct fwtrace_interrupted *const interrupted = &arch_interrupted;

#endif

static uint32_t time_left(const struct alarm *alarm)
{
	uint32_t passed = clock_now_inline() - alarm->start;

	return !alarm->period ? UINT32_MAX : passed < alarm->period ? alarm->period - passed : 0;
}

static void set_timer(void)
{
	uint32_t to_tick = time_left(&tick), left = time_left(&sample);

	tick_timer_stop(&this_board.timer);
	if (!tick.period && !sample.period)
		return;
	left = left < to_tick ? left : to_tick;
	left = left < tick_timer_max_period ? left : tick_timer_max_period;
	tick_timer_start(&this_board.timer, left < MIN_PERIOD ? MIN_PERIOD : left);
}

static void set_alarm(struct alarm *alarm, uint32_t period)
{
	irq_state_t state = irq_save();

	*alarm = (struct alarm){ clock_now_inline(), period };
	/* SysTick is an exception of the core, and does not pass through the NVIC. */
	if (period && !IS_ENABLED(CONFIG_ARCH_ARMV7M))
		intc_enable(&this_board.intc, this_board.timer.irq);
	set_timer();
	irq_restore(state);
}

static void take_sample_if_due(const struct fwtrace_interrupted *at)
{
	if (time_left(&sample))
		return;
	sample.period = fwtrace_sample(at);
	sample.start = clock_now_inline();
}

void platform_set_tick(uint32_t period, irq_handler_fn *handler)
{
	irq_state_t state = irq_save();

	platform_tick_handler = handler;
	set_alarm(&tick, period);
	irq_restore(state);
}

irq_handler_fn *platform_next_tick_handler(void)
{
	take_sample_if_due(interrupted);
	if (time_left(&tick))
		return NULL;

	uint32_t passed = clock_now_inline() - tick.start;

	/* Ticks that were missed are skipped, as a reloading timer skips them. */
	tick.start += passed - passed % tick.period;
	return platform_tick_handler;
}

/* A sample that fell due in a handler is not charged to the code that the handler interrupted. */
void platform_handler_done(bool has_run)
{
	irq_state_t state = irq_save();

	if (has_run)
		take_sample_if_due(NULL);
	if (tick.period || sample.period)
		set_timer();
	irq_restore(state);
}

void sample_timer_start(uint32_t first_period)
{
	if (tick_is_available())
		set_alarm(&sample, first_period);
	else
		console_print("sampler: off, since SysTick_Handler() has taken its timer\n");
}

void sample_timer_stop(void)
{
	if (sample.period)
		set_alarm(&sample, 0);
}
