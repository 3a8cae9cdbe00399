/* The interrupt controller of the OMAP3's MPU (TI SPRUF98). */
#include "drivers/intc.h"
#include "platform/cpu.h"

#define INTCPS_SIR_IRQ           0x40
#define INTCPS_SIR_IRQ_ACTIVE    0x7f
#define INTCPS_CONTROL           0x48
#define INTCPS_CONTROL_NEWIRQAGR (1u << 0)
#define INTCPS_MIR_CLEAR(bank)   (0x88 + 0x20 * (bank))
#define INTCPS_MIR_SET(bank)     (0x8c + 0x20 * (bank))

void intc_init(const struct board_intc *intc)
{
	for (unsigned int bank = 0; bank < INTC_BANKS; bank++)
		reg_write32(intc->base + INTCPS_MIR_SET(bank), UINT32_MAX);
}

void intc_enable(const struct board_intc *intc, unsigned int irq)
{
	reg_write32(intc->base + INTCPS_MIR_CLEAR(INTC_BANK(irq)), INTC_BIT(irq));
}

void intc_disable(const struct board_intc *intc, unsigned int irq)
{
	reg_write32(intc->base + INTCPS_MIR_SET(INTC_BANK(irq)), INTC_BIT(irq));
}

struct intc_claim intc_claim(const struct board_intc *intc)
{
	uint32_t sir = reg_read32(intc->base + INTCPS_SIR_IRQ);
	struct intc_claim claim = { .irq = sir };

	/* The upper bits flag a spurious interrupt. The output has to be reset all the same. */
	if (sir & ~INTCPS_SIR_IRQ_ACTIVE)
		intc_complete(intc, claim);
	return claim;
}

void intc_complete(const struct board_intc *intc, MAYBE_UNUSED struct intc_claim claim)
{
	reg_write32(intc->base + INTCPS_CONTROL, INTCPS_CONTROL_NEWIRQAGR);
	cpu_barrier();
}
