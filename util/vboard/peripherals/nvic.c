#include "vboard/peripherals/nvic.h"

#include "vboard/machine.h"

/* Offsets from NVIC_BASE. */
#define ISER            0x000
#define ISPR            0x100
#define IABR            0x200
#define IPR             0x300
#define CPUID           0xc00
#define ICSR            0xc04
#define ICSR_PENDSTCLR  BIT(25)
#define ICSR_PENDSTSET  BIT(26)
#define ICSR_PENDSVCLR  BIT(27)
#define ICSR_PENDSVSET  BIT(28)
#define ICSR_NMIPENDSET BIT(31)
#define VTOR            0xc08
#define AIRCR           0xc0c
#define AIRCR_RESET     0x05fa0004
#define SHPR            0xc18
#define SHCSR           0xc24
#define CFSR            0xc28
#define HFSR            0xc2c
#define BFAR            0xc38

static struct interrupts *interrupts_of(const struct nvic *nvic)
{
	return &nvic->device.machine->interrupts;
}

int nvic_priority(const struct nvic *nvic, unsigned int vector)
{
	return vector <= VECTOR_HARD_FAULT ? (int)vector - 4 :
					     interrupts_of(nvic)->priorities[vector];
}

int nvic_running_priority(const struct nvic *nvic)
{
	for (unsigned int vector = VECTOR_NMI; vector <= VECTOR_HARD_FAULT; vector++)
		if (interrupt_bit(interrupts_of(nvic)->active, vector))
			return nvic_priority(nvic, vector);
	return interrupts_running_priority(interrupts_of(nvic));
}

int nvic_highest_pending(const struct nvic *nvic)
{
	int best = interrupts_highest_pending(interrupts_of(nvic));

	return best != NO_INTERRUPT && nvic_priority(nvic, best) < nvic_running_priority(nvic) ?
		       best :
		       NO_INTERRUPT;
}

static uint64_t nvic_update(struct device *device)
{
	struct interrupts *interrupts = &device->machine->interrupts;

	interrupts->enabled[0] |= BIT(VECTOR_IRQ0) - 1;
	interrupts->asserted = nvic_highest_pending((struct nvic *)device) != NO_INTERRUPT;
	return NEVER;
}

/* The vector of bit 0 in a set, clear or active register. */
static unsigned int first_vector(uint32_t offset)
{
	return VECTOR_IRQ0 + 8 * (offset % 0x80);
}

static uint32_t *banks_at(struct interrupts *interrupts, uint32_t offset)
{
	return offset < ISPR ? interrupts->enabled :
	       offset < IABR ? interrupts->pending :
			       interrupts->active;
}

static uint32_t read_bits(struct interrupts *interrupts, uint32_t offset)
{
	unsigned int first = first_vector(offset);
	uint32_t bits = 0;

	for (unsigned int n = 0; n < 32 && first + n < INTERRUPTS_MAX; n++)
		bits |= (uint32_t)interrupt_bit(banks_at(interrupts, offset), first + n) << n;
	return bits;
}

static void write_bits(struct interrupts *interrupts, uint32_t offset, uint32_t bits)
{
	unsigned int first = first_vector(offset);

	for (unsigned int n = 0; n < 32 && first + n < INTERRUPTS_MAX; n++)
		if (bits & BIT(n))
			set_interrupt_bit(banks_at(interrupts, offset), first + n,
					  !(offset & 0x80));
}

/* The vector of the first byte of a priority register, or 0 for any other register. */
static unsigned int priority_vector(uint32_t offset)
{
	if (offset >= SHPR && offset < SHCSR)
		return VECTOR_MEM_MANAGE + offset - SHPR;
	return offset >= IPR && offset < CPUID ? VECTOR_IRQ0 + offset - IPR : 0;
}

static uint32_t nvic_read(struct device *device, uint32_t offset)
{
	struct nvic *nvic = (struct nvic *)device;
	struct interrupts *interrupts = interrupts_of(nvic);

	if (offset < IPR)
		return read_bits(interrupts, offset);
	if (priority_vector(offset))
		return interrupts_read_priorities(interrupts, priority_vector(offset));
	switch (offset) {
	case CPUID:
		return device->machine->board->cpuid;
	case ICSR:
		return nvic->current |
		       (interrupt_bit(interrupts->pending, VECTOR_PENDSV) ? ICSR_PENDSVSET : 0) |
		       (interrupt_bit(interrupts->pending, VECTOR_SYSTICK) ? ICSR_PENDSTSET : 0);
	case VTOR:
		return nvic->vtor;
	case SHCSR:
		return nvic->shcsr;
	case CFSR:
		return nvic->cfsr;
	case HFSR:
		return nvic->hfsr;
	case BFAR:
		return nvic->bfar;
	default:
		return 0;
	}
}

static void write_icsr(struct interrupts *interrupts, uint32_t value)
{
	if (value & (ICSR_PENDSVSET | ICSR_PENDSVCLR))
		set_interrupt_bit(interrupts->pending, VECTOR_PENDSV, value & ICSR_PENDSVSET);
	if (value & (ICSR_PENDSTSET | ICSR_PENDSTCLR))
		set_interrupt_bit(interrupts->pending, VECTOR_SYSTICK, value & ICSR_PENDSTSET);
	if (value & ICSR_NMIPENDSET)
		set_interrupt_bit(interrupts->pending, VECTOR_NMI, true);
}

static void nvic_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	struct nvic *nvic = (struct nvic *)device;
	struct interrupts *interrupts = interrupts_of(nvic);

	if (offset < IABR)
		write_bits(interrupts, offset, value);
	else if (priority_vector(offset))
		interrupts_write_priorities(interrupts, priority_vector(offset), value, byte_lanes);
	else if (offset == ICSR)
		write_icsr(interrupts, value);
	else if (offset == VTOR)
		nvic->vtor = value & ~0x7fu;
	else if (offset == AIRCR && (value & 0xffff0004) == AIRCR_RESET)
		device->machine->state = MACHINE_RESETTING;
	else if (offset == SHCSR)
		nvic->shcsr = value;
	else if (offset == CFSR)
		nvic->cfsr &= ~value;
	else if (offset == HFSR)
		nvic->hfsr &= ~value;
}

const struct device_type nvic_type = { sizeof(struct nvic), 0xc40, nvic_read, nvic_write,
				       nvic_update };
