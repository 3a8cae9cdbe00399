/* Interrupt masks for x86 and RISC-V. They are weak, so a port's own take their place. */
#include "fwtrace_internal.h"

#if (FWTRACE || FWTRACE_SAMPLE) && !FWTRACE_PORT_MASKS && (FWTRACE_X86 || defined(__riscv))

#define DEFAULT __attribute__((__weak__)) FWTRACE_SKIP

#if FWTRACE_X86

#define FLAGS_IF 0x200
#define CS_RPL   3

/* CLI and STI fault outside ring 0, where there are no interrupt handlers to hold off. */
DEFAULT uintptr_t fwtrace_port_mask_interrupts(void)
{
	uintptr_t flags;
	uint16_t cs;

	__asm__("mov %%cs, %0" : "=r"(cs));
	if (cs & CS_RPL)
		return 0;
#ifdef __x86_64__
	/* The push must not land in the 128 bytes below SP, which the compiler may be using. */
	__asm__ volatile(
		"lea -128(%%rsp), %%rsp\n\tpushfq\n\tpop %q0\n\tlea 128(%%rsp), %%rsp\n\tcli"
		: "=r"(flags)
		:
		: "memory");
#else
	__asm__ volatile("pushfl\n\tpop %0\n\tcli" : "=r"(flags) : : "memory");
#endif
	return flags & FLAGS_IF;
}

DEFAULT void fwtrace_port_restore_interrupts(uintptr_t state)
{
	if (state)
		__asm__ volatile("sti" : : : "memory");
}

#elif __STDC_HOSTED__ && defined(__unix__)

/* RISC-V code cannot ask for its privilege mode. A hosted Unix program is in user mode. */
DEFAULT uintptr_t fwtrace_port_mask_interrupts(void)
{
	return 0;
}

DEFAULT void fwtrace_port_restore_interrupts(uintptr_t state)
{
	(void)state;
}

#else

/* sstatus.SIE or mstatus.MIE. */
#define STATUS_CSR (FWTRACE_RISCV_SUPERVISOR ? 0x100 : 0x300)
#define STATUS_IE  (FWTRACE_RISCV_SUPERVISOR ? 0x2 : 0x8)

DEFAULT uintptr_t fwtrace_port_mask_interrupts(void)
{
	uintptr_t status;

	__asm__ volatile(FWTRACE_CSRRC "%0, %1, %2"
			 : "=r"(status)
			 : "r"(STATUS_IE), "i"(STATUS_CSR)
			 : "memory");
	return status & STATUS_IE;
}

DEFAULT void fwtrace_port_restore_interrupts(uintptr_t state)
{
	__asm__ volatile(FWTRACE_CSRRS "x0, %0, %1" : : "r"(state), "i"(STATUS_CSR) : "memory");
}

#endif
#endif
