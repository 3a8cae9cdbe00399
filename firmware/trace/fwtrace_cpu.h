/* The runtime's CPU-specific code, except for the clocks, the hooks and fwtrace_masks.c. */
#pragma once

#include "fwtrace_config.h"
#include "fwtrace_port.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define FWTRACE_CORTEX_M 1
#else
#define FWTRACE_CORTEX_M 0
#endif

#if defined(__arm__) && !FWTRACE_CORTEX_M && __ARM_ARCH >= 6 && \
	(!defined(__thumb__) || defined(__thumb2__))
#define FWTRACE_A32 1
#else
#define FWTRACE_A32 0
#endif

#if defined(__i386__) || defined(__x86_64__)
#define FWTRACE_X86 1
#else
#define FWTRACE_X86 0
#endif

/* RISC-V's CSRRS and CSRRC as `rd, rs1, csr`, spelled so that -march need not name Zicsr. */
#define FWTRACE_CSRRS ".insn i 0x73, 2, "
#define FWTRACE_CSRRC ".insn i 0x73, 3, "

#if FWTRACE_BASEPRI && !(FWTRACE_CORTEX_M && defined(__thumb2__) && __ARM_ARCH_ISA_THUMB == 2)
#error "CONFIG_TRACE_BASEPRI needs Armv7-M, or Armv8-M Mainline"
#endif

#define FWTRACE_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define FWTRACE_EXCEPTION_NMI  2
#define FWTRACE_EXC_RETURN_MIN 0xff000000u

/* What a Cortex-M pushes when it takes an exception. */
struct fwtrace_exception_frame {
	uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
};

FWTRACE_INLINE uintptr_t fwtrace_mask(void)
{
	uintptr_t state;

#if FWTRACE_BASEPRI && !FWTRACE_PORT_MASKS
	__asm__ volatile("mrs %0, basepri\n\tmsr basepri_max, %1\n\tisb"
			 : "=&r"(state)
			 : "r"(FWTRACE_BASEPRI)
			 : "memory");
#elif FWTRACE_CORTEX_M && !FWTRACE_PORT_MASKS
	__asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(state) : : "memory");
#elif FWTRACE_A32 && !FWTRACE_PORT_MASKS
	__asm__ volatile("mrs %0, cpsr\n\tcpsid if" : "=r"(state) : : "memory");
#elif defined(__aarch64__) && !FWTRACE_PORT_MASKS
	__asm__ volatile("mrs %0, daif\n\tmsr daifset, #3" : "=r"(state) : : "memory");
#else
	state = fwtrace_port_mask_interrupts();
#endif
	return state;
}

FWTRACE_INLINE void fwtrace_unmask(uintptr_t state)
{
#if FWTRACE_BASEPRI && !FWTRACE_PORT_MASKS
	__asm__ volatile("msr basepri, %0" : : "r"(state) : "memory");
#elif FWTRACE_CORTEX_M && !FWTRACE_PORT_MASKS
	__asm__ volatile("msr primask, %0" : : "r"(state) : "memory");
#elif FWTRACE_A32 && !FWTRACE_PORT_MASKS
	__asm__ volatile("msr cpsr_c, %0" : : "r"(state) : "memory");
#elif defined(__aarch64__) && !FWTRACE_PORT_MASKS
	__asm__ volatile("msr daif, %0" : : "r"(state) : "memory");
#else
	fwtrace_port_restore_interrupts(state);
#endif
}

/* The "context": 0 outside interrupt handlers, else a number that no other active handler has. */
FWTRACE_INLINE uint32_t fwtrace_context(void)
{
#if FWTRACE_CORTEX_M
	uint32_t exception;

	__asm__ volatile("mrs %0, ipsr" : "=r"(exception));
	return exception;
#else
	return fwtrace_port_interrupt();
#endif
}
