/* RISC-V's part of platform/cpu.h. The image runs in machine mode. */
#ifndef ARCH_RISCV_CPU_H
#define ARCH_RISCV_CPU_H

#define MSTATUS_MIE (1ul << 3)

#define CSR_READ(name)                                                 \
	({                                                             \
		unsigned long csr_value;                               \
		__asm__ volatile("csrr %0, " #name : "=r"(csr_value)); \
		csr_value;                                             \
	})
#define CSR_CHANGE(instruction, name, value) \
	__asm__ volatile(instruction " " #name ", %0" : : "r"((unsigned long)(value)) : "memory")
#define CSR_WRITE(name, value) CSR_CHANGE("csrw", name, value)
#define CSR_SET(name, bits)    CSR_CHANGE("csrs", name, bits)
#define CSR_CLEAR(name, bits)  CSR_CHANGE("csrc", name, bits)

PLATFORM_INLINE irq_state_t irq_save(void)
{
	irq_state_t enabled = CSR_READ(mstatus) & MSTATUS_MIE;

	CSR_CLEAR(mstatus, MSTATUS_MIE);
	return enabled;
}

PLATFORM_INLINE void irq_restore(irq_state_t enabled)
{
	CSR_CLEAR(mstatus, enabled ^ MSTATUS_MIE);
	CSR_SET(mstatus, enabled);
}

PLATFORM_INLINE void irq_unmask(void)
{
	CSR_SET(mstatus, MSTATUS_MIE);
}

/* The core does not track the exception that it is in, so mscratch does. */
PLATFORM_INLINE unsigned int irq_current(void)
{
	return (unsigned int)CSR_READ(mscratch);
}

PLATFORM_INLINE void cpu_set_exception(unsigned int exception)
{
	CSR_WRITE(mscratch, exception);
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
	__asm__ volatile("fence" : : : "memory");
}

#endif
