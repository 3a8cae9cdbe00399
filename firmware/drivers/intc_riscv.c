/* A RISC-V core's own interrupts: the bits of mie and mip. There is no driver for a PLIC. */
#include "drivers/intc.h"
#include "platform/cpu.h"

void intc_init(MAYBE_UNUSED const struct board_intc *intc)
{
	CSR_WRITE(mie, 0);
}

void intc_enable(MAYBE_UNUSED const struct board_intc *intc, unsigned int irq)
{
	CSR_SET(mie, INTC_BIT(irq));
}

void intc_disable(MAYBE_UNUSED const struct board_intc *intc, unsigned int irq)
{
	CSR_CLEAR(mie, INTC_BIT(irq));
}

struct intc_claim intc_claim(MAYBE_UNUSED const struct board_intc *intc)
{
	/* The top bit only says that the trap is an interrupt. */
	return (struct intc_claim){ .irq = (unsigned int)(CSR_READ(mcause) << 1 >> 1) };
}

void intc_complete(MAYBE_UNUSED const struct board_intc *intc, MAYBE_UNUSED struct intc_claim claim)
{
}
