/* The ring's clocks. Each gives a count that rises, and wraps at 32 bits unless it has 64. */
#pragma once

#include "fwtrace_internal.h"

#if FWTRACE_CLOCK_DWT && !(FWTRACE_CORTEX_M && __ARM_ARCH_ISA_THUMB == 2)
#error "This CPU has no DWT cycle counter. On Cortex-M0, M0+ and M23, choose SysTick or a timer"
#endif

/* Armv7-M Architecture Reference Manual, B3.3, C1.6 and C1.8. */
#define FWTRACE_SYST_CSR           0xe000e010
#define FWTRACE_SYST_CSR_ENABLE    (1u << 0)
#define FWTRACE_SYST_CSR_CLKSOURCE (1u << 2)
#define FWTRACE_SYST_CSR_COUNTFLAG (1u << 16)
#define FWTRACE_SYST_RVR           0xe000e014
#define FWTRACE_SYST_RVR_MAX       0xffffffu
#define FWTRACE_SYST_CVR           0xe000e018
#define FWTRACE_DEMCR              0xe000edfc
#define FWTRACE_DEMCR_TRCENA       (1u << 24)
#define FWTRACE_DWT_CTRL           0xe0001000
#define FWTRACE_DWT_CTRL_CYCCNTENA (1u << 0)
#define FWTRACE_DWT_CYCCNT         0xe0001004
#define FWTRACE_DWT_LAR            0xe0001fb0
#define FWTRACE_DWT_LAR_KEY        0xc5acce55

#define FWTRACE_REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

#if FWTRACE_CLOCK_DWT
#define FWTRACE_CLOCK_REGISTER FWTRACE_DWT_CYCCNT
#elif FWTRACE_CLOCK_TIMER
#define FWTRACE_CLOCK_REGISTER FWTRACE_CLOCK_ADDRESS
#endif

#define FWTRACE_CLOCK_RISCV (FWTRACE_CLOCK_RISCV_TIME || FWTRACE_CLOCK_RISCV_CYCLE)

#if FWTRACE_CLOCK_TSC && !FWTRACE_X86
#error "Only x86 has a time-stamp counter: choose another clock"
#elif FWTRACE_CLOCK_RISCV && !defined(__riscv)
#error "Only RISC-V has the time and cycle CSRs: choose another clock"
#endif

#if FWTRACE_CLOCK_TSC
FWTRACE_INLINE uint64_t fwtrace_cpu_counter(void)
{
	uint32_t low, high;

	__asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
}
#elif FWTRACE_CLOCK_RISCV
/* The CSRs time (0xc01) and cycle (0xc00), as the signed 12-bit numbers that .insn takes. */
#define FWTRACE_CSR_COUNTER   ((FWTRACE_CLOCK_RISCV_TIME ? 0xc01 : 0xc00) - 0x1000)
#define FWTRACE_CSR_HIGH_HALF 0x80
#define FWTRACE_READ_CSR(value, csr) \
	__asm__ volatile(FWTRACE_CSRRS "%0, x0, %1" : "=r"(value) : "i"(csr))

FWTRACE_INLINE uint64_t fwtrace_cpu_counter(void)
{
#if __riscv_xlen == 32
	uint32_t low, high, again;

	do {
		FWTRACE_READ_CSR(high, FWTRACE_CSR_COUNTER + FWTRACE_CSR_HIGH_HALF);
		FWTRACE_READ_CSR(low, FWTRACE_CSR_COUNTER);
		FWTRACE_READ_CSR(again, FWTRACE_CSR_COUNTER + FWTRACE_CSR_HIGH_HALF);
	} while (high != again);
	return (uint64_t)high << 32 | low;
#else
	uint64_t count;

	FWTRACE_READ_CSR(count, FWTRACE_CSR_COUNTER);
	return count;
#endif
}
#endif

FWTRACE_INLINE void fwtrace_start_clock(struct fwtrace_core *core)
{
#ifdef FWTRACE_CLOCK_REGISTER
	core->clock_address = FWTRACE_CLOCK_REGISTER;
#else
	(void)core;
#endif
#if FWTRACE_CLOCK_DWT
	FWTRACE_REGISTER(FWTRACE_DEMCR) |= FWTRACE_DEMCR_TRCENA;
	FWTRACE_REGISTER(FWTRACE_DWT_LAR) = FWTRACE_DWT_LAR_KEY; /* a Cortex-M7 starts locked */
	FWTRACE_REGISTER(FWTRACE_DWT_CTRL) |= FWTRACE_DWT_CTRL_CYCCNTENA;
#elif FWTRACE_CLOCK_SYSTICK
	/* If the firmware uses SysTick itself, now or later, the tracer works with its period. */
	if (!(FWTRACE_REGISTER(FWTRACE_SYST_CSR) & FWTRACE_SYST_CSR_ENABLE)) {
		FWTRACE_REGISTER(FWTRACE_SYST_RVR) = FWTRACE_SYST_RVR_MAX;
		FWTRACE_REGISTER(FWTRACE_SYST_CVR) = 0;
		FWTRACE_REGISTER(FWTRACE_SYST_CSR) =
			FWTRACE_SYST_CSR_ENABLE | FWTRACE_SYST_CSR_CLKSOURCE;
	}
#endif
}

/* Restarts a DWT clock that a probe has stopped, and says so. The hooks must be muted. */
FWTRACE_INLINE void fwtrace_check_clock(void)
{
#if FWTRACE_CLOCK_DWT
	static const char warning[] =
		"fwtrace: the clock stood still, so earlier times are too short: "
		"DEMCR.TRCENA was cleared, as by a debug probe that disconnects\n";

	if (FWTRACE_REGISTER(FWTRACE_DEMCR) & FWTRACE_DEMCR_TRCENA)
		return;
	FWTRACE_REGISTER(FWTRACE_DEMCR) |= FWTRACE_DEMCR_TRCENA;
	/* On QEMU the bit never sets. */
	if (!FWTRACE_RTT && FWTRACE_REGISTER(FWTRACE_DEMCR) & FWTRACE_DEMCR_TRCENA)
		fwtrace_write(warning, sizeof(warning) - 1);
#endif
}

#if FWTRACE_CLOCK_BITS > 32 && \
	(FWTRACE_CLOCK_BITS != 64 || FWTRACE_CLOCK_SYSTICK || defined(FWTRACE_CLOCK_REGISTER))
#error "CONFIG_TRACE_CLOCK_BITS is at most 32, or 64 for a CPU's counter or fwtrace_port_clock64()"
#endif

FWTRACE_INLINE fwtrace_ticks fwtrace_read_counter(struct fwtrace_core *core)
{
	fwtrace_ticks count;

	(void)core;
#ifdef FWTRACE_CLOCK_REGISTER
	count = FWTRACE_REGISTER(core->clock_address);
#elif FWTRACE_CLOCK_SYSTICK
	uint32_t period = FWTRACE_REGISTER(FWTRACE_SYST_RVR) + 1;
	uint32_t left = FWTRACE_REGISTER(FWTRACE_SYST_CVR);

	if (FWTRACE_REGISTER(FWTRACE_SYST_CSR) & FWTRACE_SYST_CSR_COUNTFLAG) {
		core->recorder.extended += period;
		left = FWTRACE_REGISTER(FWTRACE_SYST_CVR);
	}
	/* The flag rises as the count reaches 0, so 0 belongs to the new period. */
	count = core->recorder.extended + (left ? period - left : 0);
	/* Reprogramming SysTick can set the count back. Carry on from the latest reading. */
	if (core->recorder.latest - count <= FWTRACE_SYST_RVR_MAX) {
		core->recorder.extended += core->recorder.latest - count;
		count = core->recorder.latest;
	}
	core->recorder.latest = count;
#elif FWTRACE_CLOCK_TSC || FWTRACE_CLOCK_RISCV
	count = (fwtrace_ticks)fwtrace_cpu_counter();
#elif FWTRACE_CLOCK_GENERIC && defined(__aarch64__)
	uint64_t wide;

	__asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(wide));
	count = (fwtrace_ticks)wide;
#elif FWTRACE_CLOCK_GENERIC
	uint32_t low, high;

	__asm__ volatile("isb\n\tmrrc p15, 1, %0, %1, c14" : "=r"(low), "=r"(high));
	count = (fwtrace_ticks)((uint64_t)high << 32 | low);
#else
	/* The port's clock may be instrumented, so the hooks are disabled while it runs. */
	struct fwtrace_core *volatile *self = &core->self;
	struct fwtrace_core *saved = *self;

	*self = NULL;
#if FWTRACE_CLOCK_BITS == 64
	count = fwtrace_port_clock64();
#else
	count = fwtrace_port_clock();
#endif
	*self = saved;
#endif
	return FWTRACE_CLOCK_COUNTS_DOWN ? ~count : count;
}

/* Reads the clock, widened to at least 32 bits. Interrupts must be masked. */
FWTRACE_INLINE fwtrace_ticks fwtrace_clock(struct fwtrace_core *core)
{
	fwtrace_ticks count = fwtrace_read_counter(core);

#if FWTRACE_CLOCK_BITS < 32
	uint32_t before = core->recorder.extended;

	count = before + ((count - before) & ((1u << FWTRACE_CLOCK_BITS) - 1));
	core->recorder.extended = count;
#endif
	return count;
}
