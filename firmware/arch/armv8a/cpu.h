/* AArch64's part of platform/cpu.h. */
#ifndef ARCH_ARMV8A_CPU_H
#define ARCH_ARMV8A_CPU_H

#define MPIDR_AFFINITY 0xff
#define MPIDR_MT       (1u << 24)

#define SYSREG_READ(name)                                                \
	({                                                               \
		uint64_t sysreg_value;                                   \
		__asm__ volatile("mrs %0, " #name : "=r"(sysreg_value)); \
		sysreg_value;                                            \
	})
#define SYSREG_WRITE(name, value) \
	__asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)) : "memory")

PLATFORM_INLINE irq_state_t irq_save(void)
{
	irq_state_t daif = SYSREG_READ(daif);

	__asm__ volatile("msr daifset, #2" : : : "memory");
	return daif;
}

PLATFORM_INLINE void irq_restore(irq_state_t daif)
{
	SYSREG_WRITE(daif, daif);
}

PLATFORM_INLINE void irq_unmask(void)
{
	__asm__ volatile("msr daifclr, #2" : : : "memory");
}

/* The core does not track the exception that it is in, so TPIDR_EL1 does. */
PLATFORM_INLINE unsigned int irq_current(void)
{
	return (unsigned int)SYSREG_READ(tpidr_el1);
}

PLATFORM_INLINE void cpu_set_exception(unsigned int exception)
{
	SYSREG_WRITE(tpidr_el1, exception);
}

/* Where MPIDR has the core's number. With MT set, as on Armv9, Aff0 numbers threads and Aff1 cores.
 */
PLATFORM_INLINE unsigned int cpu_number_shift(uint64_t mpidr)
{
	return mpidr & MPIDR_MT ? 8 : 0;
}

PLATFORM_INLINE unsigned int cpu_number(void)
{
	uint64_t mpidr = CONFIG_CORES > 1 ? SYSREG_READ(mpidr_el1) : 0;

	return mpidr >> cpu_number_shift(mpidr) & MPIDR_AFFINITY;
}

PLATFORM_INLINE void cpu_wait_for_interrupt(void)
{
	__asm__ volatile("wfi" : : : "memory");
}

PLATFORM_INLINE void cpu_barrier(void)
{
	__asm__ volatile("dsb sy" : : : "memory");
}

/* Keeps a system register's access from passing the instructions before it. */
PLATFORM_INLINE void cpu_synchronize(void)
{
	__asm__ volatile("isb" : : : "memory");
}

#endif
