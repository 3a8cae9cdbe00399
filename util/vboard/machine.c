#include "vboard/machine.h"

#include <inttypes.h>
#include <signal.h>

#include "vboard/coresight/dwt.h"
#include "vboard/debug/debugger.h"

#define FLUSH_CYCLES (1u << 18)

static volatile sig_atomic_t cancelled;

static int add_device(struct machine *machine, const struct device_spec *spec)
{
	struct device *device = calloc(1, spec->type->size);

	if (!device)
		return diag_no_memory(machine->diag);
	*device = (struct device){ spec, machine };
	machine->devices[machine->device_count++] = device;
	return 0;
}

int machine_build(struct machine *machine, uint32_t trace_ram_size)
{
	const struct board *board = machine->board;
	int status = 0;

	for (unsigned int n = 0; n < MEMORY_REGIONS_MAX && board->memory[n].size && !status; n++)
		status = memory_add(&machine->memory, &board->memory[n], machine->diag);
	for (const struct device_spec *spec = board->devices; spec->type && !status; spec++)
		status = add_device(machine, spec);
	machine->coresight = (struct coresight){
		.diag = machine->diag,
		.core = &machine->core,
		.memory = &machine->memory,
		.executed = &machine->executed,
		.read_board = bus_read_board,
		.capture_word = rp2350_capture_word,
		.board = machine,
	};
	return status ? status :
			coresight_build(&machine->coresight, board->coresight, trace_ram_size);
}

/* The `in-reset` fault: a boot loader has left the debug logic's reset asserted. */
static void assert_debug_resets(struct machine *machine)
{
	for (unsigned int n = 0; n < machine->coresight.count; n++) {
		const struct component *component = machine->coresight.components[n];
		const struct clock_gate *gate = component->spec->out_of_reset;

		if (component->faults & FAULT_IN_RESET && gate)
			bus_write(machine, gate->address, 4, gate->mask & ~gate->value);
	}
}

void machine_reset(struct machine *machine)
{
	machine->state = MACHINE_RUNNING;
	machine->core.context_id = 0;
	machine->core.secure = machine->board->secure;
	machine->registers.count = 0;
	machine->interrupts = (struct interrupts){ 0 };
	machine->update_at = 0;
	for (unsigned int n = 0; n < machine->device_count; n++) {
		struct device *device = machine->devices[n];

		memset(device + 1, 0, device->spec->type->size - sizeof(*device));
	}
	coresight_reset(&machine->coresight);
	assert_debug_resets(machine);
}

void machine_free(struct machine *machine)
{
	for (unsigned int n = 0; n < machine->device_count; n++)
		free(machine->devices[n]);
	free(machine->registers.items);
	free(machine->forced_reads.items);
	coresight_free(&machine->coresight);
	memory_free(&machine->memory);
}

struct device *machine_find_device(const struct machine *machine, const struct device_type *type)
{
	for (unsigned int n = 0; n < machine->device_count; n++)
		if (machine->devices[n]->spec->type == type)
			return machine->devices[n];
	return NULL;
}

void machine_cancel(void)
{
	cancelled = true;
}

bool machine_is_cancelled(void)
{
	return cancelled;
}

static void check_limit(struct machine *machine)
{
	uint64_t instructions = machine->executed.totals.instructions;

	if (machine->state != MACHINE_RUNNING || (!cancelled && instructions < machine->limit))
		return;
	diag_note(machine->diag, "stopped by %s after %" PRIu64 " instruction%s",
		  cancelled ? "a signal" : "--limit", instructions, plural(instructions));
	machine->state = MACHINE_STUCK;
}

void machine_update(struct machine *machine)
{
	uint64_t cycle = machine->core.cycle, wait = FLUSH_CYCLES - cycle % FLUSH_CYCLES;

	if (machine->debugger) {
		uint64_t until_served = debugger_update(machine->debugger);

		wait = MIN(wait, until_served);
	}
	machine->next_event = NEVER;
	for (unsigned int n = 0; n < machine->device_count; n++) {
		struct device *device = machine->devices[n];
		uint64_t next =
			device->spec->type->update ? device->spec->type->update(device) : NEVER;

		machine->next_event = MIN(machine->next_event, next);
	}
	/* Output is buffered. Flush it now and then, so that text before a wait or a hang shows. */
	if (cycle / FLUSH_CYCLES != machine->last_flush_interval) {
		machine->last_flush_interval = cycle / FLUSH_CYCLES;
		fflush(stdout);
	}
	check_limit(machine);

	/* A sample is no timer event: it neither wakes the core nor keeps the run going. */
	uint64_t until_sample = dwt_update(&machine->coresight);

	wait = MIN(wait, until_sample);
	wait = MIN(wait, machine->next_event - core_time(&machine->core));
	machine->update_at =
		cycle + MIN(wait, machine->limit - machine->executed.totals.instructions);
}

bool machine_sleep(struct machine *machine)
{
	machine_update(machine);
	/* The loop ends even if a timer's interrupt is masked: once fired, it has no next event. */
	while (!machine->interrupts.asserted && machine->next_event != NEVER) {
		machine->core.sleep_cycles += machine->next_event - core_time(&machine->core);
		machine_update(machine);
	}
	return machine->interrupts.asserted;
}
