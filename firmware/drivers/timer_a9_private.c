/* The private timer of the Cortex-A9 MPCore (Arm DDI 0407, 4.2). */
#include "drivers/timer.h"

#define TIMER_LOAD                0x00
#define TIMER_CONTROL             0x08
#define TIMER_CONTROL_ENABLE      (1u << 0)
#define TIMER_CONTROL_AUTO_RELOAD (1u << 1)
#define TIMER_CONTROL_IRQ_ENABLE  (1u << 2)
#define TIMER_STATUS              0x0c
#define TIMER_STATUS_EVENT        (1u << 0)

const uint32_t tick_timer_max_period = UINT32_MAX;

void tick_timer_start(const struct board_timer *timer, uint32_t period)
{
	reg_write32(timer->base + TIMER_LOAD, period - 1);
	reg_write32(timer->base + TIMER_CONTROL,
		    TIMER_CONTROL_ENABLE | TIMER_CONTROL_AUTO_RELOAD | TIMER_CONTROL_IRQ_ENABLE);
}

void tick_timer_stop(const struct board_timer *timer)
{
	reg_write32(timer->base + TIMER_CONTROL, 0);
	tick_timer_acknowledge(timer);
}

void tick_timer_acknowledge(const struct board_timer *timer)
{
	reg_write32(timer->base + TIMER_STATUS, TIMER_STATUS_EVENT);
}
