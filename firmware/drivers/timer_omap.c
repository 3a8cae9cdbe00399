/* A general-purpose timer of the OMAP3 (TI SPRUF98). It counts up, and interrupts on overflow. */
#include "drivers/timer.h"

#define TISR     0x18
#define TISR_OVF (1u << 1)
#define TIER     0x1c
#define TIER_OVF (1u << 1)
#define TCLR     0x24
#define TCLR_ST  (1u << 0)
#define TCLR_AR  (1u << 1)
#define TCRR     0x28
#define TLDR     0x2c
#define TWPS     0x34

const uint32_t tick_timer_max_period = UINT32_MAX;

/* A write takes a few timer cycles to complete, and a second one in that time would be lost. */
static void write_posted(const struct board_timer *timer, uintptr_t offset, uint32_t value)
{
	while (reg_read32(timer->base + TWPS))
		;
	reg_write32(timer->base + offset, value);
}

void tick_timer_start(const struct board_timer *timer, uint32_t period)
{
	write_posted(timer, TLDR, -period);
	write_posted(timer, TCRR, -period);
	reg_write32(timer->base + TIER, TIER_OVF);
	write_posted(timer, TCLR, TCLR_ST | TCLR_AR);
}

void tick_timer_stop(const struct board_timer *timer)
{
	write_posted(timer, TCLR, 0);
	tick_timer_acknowledge(timer);
}

void tick_timer_acknowledge(const struct board_timer *timer)
{
	reg_write32(timer->base + TISR, TISR_OVF);
}
