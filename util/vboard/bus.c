/* Sends each access to a peripheral, a CoreSight component or plain storage. */
#include "vboard/machine.h"

/* Stored registers are searched linearly, so writes to any more addresses are dropped. */
#define REGISTERS_MAX 1024

static struct component *component_at(const struct machine *machine, uint64_t address)
{
	for (unsigned int n = 0; n < machine->coresight.count; n++) {
		struct component *component = machine->coresight.components[n];

		if (component->spec->base && address - component->spec->base < COMPONENT_SIZE)
			return component;
	}
	return NULL;
}

static struct device *device_at(const struct machine *machine, uint64_t address)
{
	for (unsigned int n = 0; n < machine->device_count; n++) {
		const struct device_spec *spec = machine->devices[n]->spec;

		if (address - spec->base < spec->type->span)
			return machine->devices[n];
	}
	return NULL;
}

static struct register_value *find_value(struct register_value *values, size_t count,
					 uint64_t address)
{
	for (size_t n = 0; n < count; n++)
		if (values[n].address == address)
			return &values[n];
	return NULL;
}

static const struct board_register *find_board_register(const struct machine *machine,
							uint64_t address)
{
	const struct board_register *spec = machine->board->registers;

	while (spec->address && spec->address != address)
		spec++;
	return spec;
}

static bool is_open(struct machine *machine, const struct clock_gate *gate)
{
	return (bus_read_board(machine, gate->address) & gate->mask) == gate->value;
}

uint32_t bus_read_board(void *ctx, uint64_t address)
{
	struct machine *machine = ctx;
	const struct board_register *spec = find_board_register(machine, address);
	const struct clock_gate *gate = spec->status_of;
	const struct register_value *stored =
		find_value(machine->registers.items, machine->registers.count, address);

	if (spec->inverse_of)
		return spec->initial & ~bus_read_board(ctx, spec->inverse_of);
	if (gate)
		return is_open(machine, gate) ? spec->initial : 0;
	return stored ? stored->value : spec->initial;
}

static bool is_stuck_clock_gate(const struct machine *machine, uint64_t address)
{
	for (unsigned int n = 0; n < machine->coresight.count; n++) {
		const struct component *component = machine->coresight.components[n];

		if (component->faults & FAULT_CLOCK_STUCK && component->spec->clock &&
		    component->spec->clock->address == address)
			return true;
	}
	return false;
}

static void write_board(struct machine *machine, uint64_t address, uint32_t value)
{
	const struct board_register *spec = find_board_register(machine, address);
	struct register_value *stored =
		find_value(machine->registers.items, machine->registers.count, address);

	if ((spec->password && value >> 16 != spec->password) ||
	    (spec->clock && !is_open(machine, spec->clock)))
		return;
	if (spec->password)
		value = field(value, 15, 0);
	if (value & spec->reset_bits)
		machine->state = MACHINE_RESETTING;
	else if (is_stuck_clock_gate(machine, address))
		return;
	else if (stored)
		stored->value = value;
	else if (machine->registers.count < REGISTERS_MAX &&
		 !array_push(&machine->registers, (struct register_value){ address, value }))
		abort();
	coresight_check_clock(&machine->coresight);
}

static uint32_t read_word(struct machine *machine, uint64_t address)
{
	const struct register_value *forced =
		find_value(machine->forced_reads.items, machine->forced_reads.count, address);
	struct device *device = device_at(machine, address);
	struct component *component;

	if (forced)
		return forced->value;
	if (device)
		return device->spec->type->read(device, (uint32_t)(address - device->spec->base));
	component = component_at(machine, address);
	return component ? component_bus_read(component, address % COMPONENT_SIZE) :
			   bus_read_board(machine, address);
}

static bool is_whole_word(struct machine *machine, uint64_t address, unsigned int size)
{
	struct component *component;

	if (size == 4 && address % 4 == 0)
		return true;
	component = component_at(machine, address);
	if (component)
		diagnose(component,
			 "offset 0x%03x gets an access that is not an aligned 32-bit one",
			 (unsigned int)(address % COMPONENT_SIZE));
	return false;
}

uint32_t bus_read(struct machine *machine, uint64_t address, unsigned int size)
{
	if (is_whole_word(machine, address, size))
		return read_word(machine, address);
	return field(read_word(machine, address & ~3ull) >> 8 * (address % 4), 8 * size - 1, 0);
}

void bus_write(struct machine *machine, uint64_t address, unsigned int size, uint32_t value)
{
	struct device *device = device_at(machine, address);
	struct component *component = device ? NULL : component_at(machine, address);
	uint32_t byte_lanes = field(UINT32_MAX, 8 * size - 1, 0) << 8 * (address % 4);

	if (component && component->spec->type->write_port &&
	    component->spec->type->write_port(component, address % COMPONENT_SIZE, size, value))
		return;
	if (!is_whole_word(machine, address, size) && component)
		return;
	value = value << 8 * (address % 4) & byte_lanes;
	address &= ~3ull;
	if (device)
		device->spec->type->write(device, (uint32_t)(address - device->spec->base), value,
					  byte_lanes);
	else if (component)
		component_bus_write(component, address % COMPONENT_SIZE, value);
	else
		write_board(machine, address,
			    value | (bus_read_board(machine, address) & ~byte_lanes));
	if (!device || device->spec->type->update)
		machine->update_at = 0;
}
