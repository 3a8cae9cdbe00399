/* The machine timer of a RISC-V CLINT. It has no reload, so each tick sets the next. */
#include "drivers/timer.h"

#define CLINT_MTIMECMP 0x4000
#define CLINT_MTIME    0xbff8

const uint32_t tick_timer_max_period = UINT32_MAX;

static uint32_t tick_period;

static uint64_t read_wide(uintptr_t address)
{
	uint32_t low, high;

	do {
		high = reg_read32(address + 4);
		low = reg_read32(address);
	} while (high != reg_read32(address + 4));
	return (uint64_t)high << 32 | low;
}

/* The first write keeps a half-written deadline from falling due. */
static void set_deadline(const struct board_timer *timer, uint64_t deadline)
{
	reg_write32(timer->base + CLINT_MTIMECMP + 4, INT32_MAX);
	reg_write32(timer->base + CLINT_MTIMECMP, (uint32_t)deadline);
	reg_write32(timer->base + CLINT_MTIMECMP + 4, (uint32_t)(deadline >> 32));
}

void tick_timer_start(const struct board_timer *timer, uint32_t period)
{
	tick_period = period;
	set_deadline(timer, read_wide(timer->base + CLINT_MTIME) + period);
}

void tick_timer_stop(const struct board_timer *timer)
{
	set_deadline(timer, UINT64_MAX);
}

/* Ticks that were missed are skipped, as a reloading timer skips them. */
void tick_timer_acknowledge(const struct board_timer *timer)
{
	uint64_t now = read_wide(timer->base + CLINT_MTIME);
	uint64_t late = now - read_wide(timer->base + CLINT_MTIMECMP);

	set_deadline(timer, now - late % tick_period + tick_period);
}
