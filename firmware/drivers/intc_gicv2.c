/* The Generic Interrupt Controller, versions 1 and 2 (Arm IHI 0048). Everything goes to core 0. */
#include "drivers/intc.h"

#define GICD_CTLR            0x000
#define GICD_CTLR_ENABLE     (1u << 0)
#define GICD_ISENABLER(bank) (0x100 + 4 * (bank))
#define GICD_ICENABLER(bank) (0x180 + 4 * (bank))
#define GICD_IPRIORITYR      0x400
#define GICD_ITARGETSR       0x800

#define GICC_CTLR        0x00
#define GICC_CTLR_ENABLE (1u << 0)
#define GICC_PMR         0x04
#define GICC_IAR         0x0c
#define GICC_IAR_ID      0x3ff
#define GICC_EOIR        0x10

#define PRIORITY_LOWEST 0xff
#define PRIORITY_MIDDLE 0x80
#define TARGET_CORE_0   (1u << 0)

/* Sets an input's byte in an array of registers that has one for each. */
static void set_byte(uintptr_t array, unsigned int irq, uint32_t value)
{
	uintptr_t address = array + irq - irq % 4;
	unsigned int shift = 8 * (irq % 4);

	reg_write32(address, (reg_read32(address) & ~(0xffu << shift)) | value << shift);
}

void intc_init(const struct board_intc *intc)
{
	for (unsigned int bank = 0; bank < INTC_BANKS; bank++)
		reg_write32(intc->base + GICD_ICENABLER(bank), UINT32_MAX);
	reg_write32(intc->base + GICD_CTLR, GICD_CTLR_ENABLE);
	reg_write32(intc->cpu_base + GICC_PMR, PRIORITY_LOWEST);
	reg_write32(intc->cpu_base + GICC_CTLR, GICC_CTLR_ENABLE);
}

void intc_enable(const struct board_intc *intc, unsigned int irq)
{
	set_byte(intc->base + GICD_IPRIORITYR, irq, PRIORITY_MIDDLE);
	set_byte(intc->base + GICD_ITARGETSR, irq, TARGET_CORE_0);
	reg_write32(intc->base + GICD_ISENABLER(INTC_BANK(irq)), INTC_BIT(irq));
}

void intc_disable(const struct board_intc *intc, unsigned int irq)
{
	reg_write32(intc->base + GICD_ICENABLER(INTC_BANK(irq)), INTC_BIT(irq));
}

struct intc_claim intc_claim(const struct board_intc *intc)
{
	uint32_t iar = reg_read32(intc->cpu_base + GICC_IAR);

	return (struct intc_claim){ .irq = iar & GICC_IAR_ID, .token = iar };
}

void intc_complete(const struct board_intc *intc, struct intc_claim claim)
{
	reg_write32(intc->cpu_base + GICC_EOIR, claim.token);
}
