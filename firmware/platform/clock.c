#include "platform/clock.h"

#define MICROSECONDS_PER_SECOND 1000000

uint32_t clock_now(void)
{
	return clock_now_inline();
}

uint32_t clock_hz(void)
{
#ifdef CONFIG_ARCH_ARMV8A
	return (uint32_t)SYSREG_READ(cntfrq_el0);
#else
	return CONFIG_TIMER_HZ;
#endif
}

void clock_delay_us(uint32_t microseconds)
{
	uint32_t last = clock_now_inline();
	uint64_t wanted = (uint64_t)microseconds * clock_hz() / MICROSECONDS_PER_SECOND;

	/* Adding up short steps lets a delay be longer than the counter's period. */
	for (uint64_t elapsed = 0; elapsed <= wanted;) {
		uint32_t now = clock_now_inline();

		elapsed += now - last;
		last = now;
	}
}
