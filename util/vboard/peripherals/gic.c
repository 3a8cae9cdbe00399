/* A GICv2 (Arm IHI 0048) with one core and one group. */
#include "vboard/machine.h"

#define GICD_CTLR       0x000
#define GICD_TYPER      0x004
#define GICD_ISENABLER  0x100
#define GICD_ICENABLER  0x180
#define GICD_ISPENDR    0x200
#define GICD_ICPENDR    0x280
#define GICD_IPRIORITYR 0x400
#define GICD_ITARGETSR  0x800
#define GICD_SGIR       0xf00

#define GICC_CTLR 0x00
#define GICC_PMR  0x04
#define GICC_IAR  0x0c
#define GICC_EOIR 0x10
#define SPURIOUS  1023

/* The distributor or the CPU interface. */
struct gic {
	struct device device;
	uint32_t control, priority_mask;
};

static uint32_t *bank_at(struct interrupts *interrupts, uint32_t offset)
{
	unsigned int bank = offset % 0x80 / 4;

	if (offset < GICD_ISENABLER || offset >= GICD_ICPENDR + 0x80 || bank >= INTERRUPT_BANKS)
		return NULL;
	return (offset < GICD_ISPENDR ? interrupts->enabled : interrupts->pending) + bank;
}

static uint32_t distributor_read(struct device *device, uint32_t offset)
{
	struct interrupts *interrupts = &device->machine->interrupts;
	const uint32_t *bank = bank_at(interrupts, offset);

	if (bank)
		return *bank;
	if (offset >= GICD_IPRIORITYR && offset < GICD_ITARGETSR)
		return interrupts_read_priorities(interrupts, offset - GICD_IPRIORITYR);
	if (offset == GICD_TYPER)
		return INTERRUPT_BANKS - 1;
	return offset == GICD_CTLR ? ((struct gic *)device)->control : 0;
}

static void distributor_write(struct device *device, uint32_t offset, uint32_t value,
			      uint32_t byte_lanes)
{
	struct interrupts *interrupts = &device->machine->interrupts;
	uint32_t *bank = bank_at(interrupts, offset);

	if (bank)
		*bank = offset & 0x80 ? *bank & ~value : *bank | value;
	else if (offset >= GICD_IPRIORITYR && offset < GICD_ITARGETSR)
		interrupts_write_priorities(interrupts, offset - GICD_IPRIORITYR, value,
					    byte_lanes);
	else if (offset == GICD_CTLR)
		((struct gic *)device)->control = value;
	else if (offset == GICD_SGIR && (field(value, 25, 24) == 2 || value & BIT(16)))
		set_interrupt_bit(interrupts->pending, field(value, 3, 0), true);
	device->machine->update_at = 0;
}

static int signalled(const struct gic *cpu)
{
	const struct machine *machine = cpu->device.machine;
	const struct gic *distributor =
		(const struct gic *)machine_find_device(machine, &gic_distributor_type);
	const struct interrupts *interrupts = &machine->interrupts;
	int best = interrupts_highest_pending(interrupts);

	if (best == NO_INTERRUPT || !(cpu->control & distributor->control & 1) ||
	    interrupts->priorities[best] >= cpu->priority_mask ||
	    interrupts->priorities[best] >= interrupts_running_priority(interrupts))
		return SPURIOUS;
	return best;
}

static uint64_t cpu_interface_update(struct device *device)
{
	device->machine->interrupts.asserted = signalled((struct gic *)device) != SPURIOUS;
	return NEVER;
}

static uint32_t cpu_interface_read(struct device *device, uint32_t offset)
{
	struct gic *gic = (struct gic *)device;
	struct interrupts *interrupts = &device->machine->interrupts;
	int number;

	if (offset != GICC_IAR)
		return offset == GICC_CTLR ? gic->control :
		       offset == GICC_PMR  ? gic->priority_mask :
					     0;
	number = signalled(gic);
	if (number != SPURIOUS) {
		set_interrupt_bit(interrupts->pending, number, false);
		set_interrupt_bit(interrupts->active, number, true);
		cpu_interface_update(device);
	}
	return number;
}

static void cpu_interface_write(struct device *device, uint32_t offset, uint32_t value,
				uint32_t byte_lanes)
{
	struct gic *gic = (struct gic *)device;

	(void)byte_lanes;
	if (offset == GICC_CTLR)
		gic->control = value;
	else if (offset == GICC_PMR)
		gic->priority_mask = field(value, 7, 0);
	else if (offset == GICC_EOIR && field(value, 9, 0) < INTERRUPTS_MAX)
		set_interrupt_bit(device->machine->interrupts.active, field(value, 9, 0), false);
}

const struct device_type gic_distributor_type = { sizeof(struct gic), 0x1000, distributor_read,
						  distributor_write, NULL };
const struct device_type gic_cpu_type = { sizeof(struct gic), 0x100, cpu_interface_read,
					  cpu_interface_write, cpu_interface_update };
