/* The virtual timer of the Arm Generic Timer. It has no reload, so each tick sets the next. */
#include "drivers/timer.h"
#include "platform/cpu.h"

#define CNTV_CTL_ENABLE (1u << 0)

const uint32_t tick_timer_max_period = UINT32_MAX;

static uint32_t tick_period;

void tick_timer_start(MAYBE_UNUSED const struct board_timer *timer, uint32_t period)
{
	tick_period = period;
	SYSREG_WRITE(cntv_cval_el0, SYSREG_READ(cntvct_el0) + period);
	SYSREG_WRITE(cntv_ctl_el0, CNTV_CTL_ENABLE);
	cpu_synchronize();
}

void tick_timer_stop(MAYBE_UNUSED const struct board_timer *timer)
{
	SYSREG_WRITE(cntv_ctl_el0, 0);
	cpu_synchronize();
}

/* Ticks that were missed are skipped, as a reloading timer skips them. */
void tick_timer_acknowledge(MAYBE_UNUSED const struct board_timer *timer)
{
	uint64_t now = SYSREG_READ(cntvct_el0);
	uint64_t late = now - SYSREG_READ(cntv_cval_el0);

	SYSREG_WRITE(cntv_cval_el0, now - late % tick_period + tick_period);
	cpu_synchronize();
}
