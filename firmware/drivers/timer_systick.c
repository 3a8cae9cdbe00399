/* SysTick, counting core cycles (Armv7-M Architecture Reference Manual, B3.3). */
#include "arch/armv7m/scb.h"
#include "drivers/timer.h"

#define SYST_CSR           0xe000e010
#define SYST_CSR_ENABLE    (1u << 0)
#define SYST_CSR_TICKINT   (1u << 1)
#define SYST_CSR_CLKSOURCE (1u << 2)
#define SYST_RVR           0xe000e014
#define SYST_CVR           0xe000e018

const uint32_t tick_timer_max_period = 1u << 24;

void tick_timer_start(MAYBE_UNUSED const struct board_timer *timer, uint32_t period)
{
	reg_write32(SYST_RVR, period - 1);
	reg_write32(SYST_CVR, 0);
	reg_write32(SYST_CSR, SYST_CSR_ENABLE | SYST_CSR_TICKINT | SYST_CSR_CLKSOURCE);
}

void tick_timer_stop(MAYBE_UNUSED const struct board_timer *timer)
{
	reg_write32(SYST_CSR, SYST_CSR_CLKSOURCE);
	reg_write32(SCB_ICSR, SCB_ICSR_PENDSTCLR);
}

/* Taking the exception clears it. */
void tick_timer_acknowledge(MAYBE_UNUSED const struct board_timer *timer)
{
}
