/* The state of the core at an exception that nothing handles. */
#ifndef PLATFORM_FAULT_H
#define PLATFORM_FAULT_H

#include <stdint.h>

#ifdef CONFIG_ARCH_ARMV8A
#define FAULT_REGISTERS 30 /* x0 to x29 */
#elif defined(CONFIG_ARCH_RISCV)
#define FAULT_REGISTERS 32 /* x0 to x31 */
#else
#define FAULT_REGISTERS 13 /* r0 to r12 */
#endif

struct fault {
	const char *cause;
	uintptr_t pc; /* the instruction that faulted, where the core knows it */
	uintptr_t lr;
	uintptr_t sp;
	uintptr_t psr;     /* xPSR, SPSR or mstatus */
	uintptr_t status;  /* CFSR; DFSR or IFSR; ESR; mcause */
	uintptr_t address; /* the address accessed, or 0 */
	uintptr_t registers[FAULT_REGISTERS];
};

#endif
