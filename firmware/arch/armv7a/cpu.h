/* Armv7-A's part of platform/cpu.h. */
#ifndef ARCH_ARMV7A_CPU_H
#define ARCH_ARMV7A_CPU_H

#define MPIDR_AFF0 0xff

PLATFORM_INLINE irq_state_t irq_save(void)
{
	irq_state_t cpsr;

	__asm__ volatile("mrs %0, cpsr\n\tcpsid i" : "=r"(cpsr) : : "memory");
	return cpsr;
}

PLATFORM_INLINE void irq_restore(irq_state_t cpsr)
{
	__asm__ volatile("msr cpsr_c, %0" : : "r"(cpsr) : "memory");
}

PLATFORM_INLINE void irq_unmask(void)
{
	__asm__ volatile("cpsie i" : : : "memory");
}

/* The core does not track the exception that it is in, so TPIDRPRW does. */
PLATFORM_INLINE unsigned int irq_current(void)
{
	unsigned int exception;

	__asm__ volatile("mrc p15, 0, %0, c13, c0, 4" : "=r"(exception));
	return exception;
}

PLATFORM_INLINE void cpu_set_exception(unsigned int exception)
{
	__asm__ volatile("mcr p15, 0, %0, c13, c0, 4" : : "r"(exception) : "memory");
}

PLATFORM_INLINE unsigned int cpu_number(void)
{
	uint32_t mpidr = 0;

	if (CONFIG_CORES > 1)
		__asm__ volatile("mrc p15, 0, %0, c0, c0, 5" : "=r"(mpidr));
	return mpidr & MPIDR_AFF0;
}

PLATFORM_INLINE void cpu_wait_for_interrupt(void)
{
	__asm__ volatile("wfi" : : : "memory");
}

PLATFORM_INLINE void cpu_barrier(void)
{
	__asm__ volatile("dsb sy" : : : "memory");
}

#endif
