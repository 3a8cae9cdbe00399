/* The OMAP3's interrupt controller (TI SPRUF98), without priorities or FIQ. */
#include "vboard/machine.h"

#define SIR_IRQ   0x40
#define CONTROL   0x48
#define BANKS     0x80 /* three banks of 0x20 bytes, each with the registers below */
#define MIR       0x04
#define MIR_CLEAR 0x08
#define MIR_SET   0x0c
#define ISR_SET   0x10
#define ISR_CLEAR 0x14
#define SPURIOUS  0xffffff80

struct omap_intc {
	struct device device;
	unsigned int active_irq; /* latched, like the IRQ output, until CONTROL bit 0 is written */
};

static uint64_t omap_intc_update(struct device *device)
{
	struct interrupts *interrupts = &device->machine->interrupts;
	int best = interrupts_highest_pending(interrupts);

	if (!interrupts->asserted && best != NO_INTERRUPT) {
		((struct omap_intc *)device)->active_irq = best;
		interrupts->asserted = true;
	}
	return NEVER;
}

static uint32_t omap_intc_read(struct device *device, uint32_t offset)
{
	const struct interrupts *interrupts = &device->machine->interrupts;
	unsigned int active_irq = ((struct omap_intc *)device)->active_irq;

	if (offset == SIR_IRQ)
		return active_irq |
		       (interrupts_highest_pending(interrupts) == NO_INTERRUPT ? SPURIOUS : 0);
	if (offset >= BANKS && offset % 0x20 == MIR)
		return ~interrupts->enabled[(offset - BANKS) / 0x20];
	return offset >= BANKS && offset % 0x20 == ISR_SET ?
		       interrupts->pending[(offset - BANKS) / 0x20] :
		       0;
}

static void omap_intc_write(struct device *device, uint32_t offset, uint32_t value,
			    uint32_t byte_lanes)
{
	struct interrupts *interrupts = &device->machine->interrupts;
	unsigned int bank = (offset - BANKS) / 0x20;

	(void)byte_lanes;
	if (offset == CONTROL && value & 1)
		interrupts->asserted = false;
	if (offset < BANKS)
		return;
	if (offset % 0x20 == MIR)
		interrupts->enabled[bank] = ~value;
	else if (offset % 0x20 == MIR_CLEAR)
		interrupts->enabled[bank] |= value;
	else if (offset % 0x20 == MIR_SET)
		interrupts->enabled[bank] &= ~value;
	else if (offset % 0x20 == ISR_SET)
		interrupts->pending[bank] |= value;
	else if (offset % 0x20 == ISR_CLEAR)
		interrupts->pending[bank] &= ~value;
}

const struct device_type omap_intc_type = { sizeof(struct omap_intc), 0xe0, omap_intc_read,
					    omap_intc_write, omap_intc_update };
