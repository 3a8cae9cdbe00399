/* A free-running clock that all cores share. It is already counting up when the first hook runs. */
#ifndef PLATFORM_CLOCK_H
#define PLATFORM_CLOCK_H

#include <stdint.h>

#include "platform/cpu.h"
#include "platform/reg.h"

PLATFORM_BEGIN_C

#define CLOCK_BITS 32

uint32_t clock_now(void);
uint32_t clock_hz(void);

/* Spins for at least that long. */
void clock_delay_us(uint32_t microseconds);

/* clock_now() without a call, and never instrumented. */
PLATFORM_INLINE uint32_t clock_now_inline(void)
{
#ifdef CONFIG_ARCH_ARMV8A
	cpu_synchronize();
	return (uint32_t)SYSREG_READ(cntvct_el0);
#else
	return reg_read32(CONFIG_CLOCK_COUNTER_ADDRESS);
#endif
}

PLATFORM_END_C

#endif
