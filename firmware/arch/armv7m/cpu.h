/* Cortex-M's part of platform/cpu.h. */
#ifndef ARCH_ARMV7M_CPU_H
#define ARCH_ARMV7M_CPU_H

PLATFORM_INLINE irq_state_t irq_save(void)
{
	irq_state_t primask;

	__asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(primask) : : "memory");
	return primask;
}

PLATFORM_INLINE void irq_restore(irq_state_t primask)
{
	__asm__ volatile("msr primask, %0" : : "r"(primask) : "memory");
}

PLATFORM_INLINE void irq_unmask(void)
{
	__asm__ volatile("cpsie i" : : : "memory");
}

PLATFORM_INLINE unsigned int irq_current(void)
{
	unsigned int ipsr;

	__asm__ volatile("mrs %0, ipsr" : "=r"(ipsr));
	return ipsr;
}

PLATFORM_INLINE unsigned int cpu_number(void)
{
	return 0;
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
