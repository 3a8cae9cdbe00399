/* The NVIC (Armv7-M Architecture Reference Manual, B3.4). */
#include "drivers/intc.h"

#define NVIC_ISER(bank) (0xe000e100 + 4 * (bank))
#define NVIC_ICER(bank) (0xe000e180 + 4 * (bank))

void intc_init(MAYBE_UNUSED const struct board_intc *intc)
{
	for (unsigned int bank = 0; bank < INTC_BANKS; bank++)
		reg_write32(NVIC_ICER(bank), UINT32_MAX);
}

void intc_enable(MAYBE_UNUSED const struct board_intc *intc, unsigned int irq)
{
	reg_write32(NVIC_ISER(INTC_BANK(irq)), INTC_BIT(irq));
}

void intc_disable(MAYBE_UNUSED const struct board_intc *intc, unsigned int irq)
{
	reg_write32(NVIC_ICER(INTC_BANK(irq)), INTC_BIT(irq));
}
