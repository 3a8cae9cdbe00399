/* Sets Unicorn up, runs it, and handles each reason for which it stops. */
#include "vboard/cpu/cpu.h"

#include <inttypes.h>
#include <stdarg.h>

#include "vboard/coresight/source.h"

/* QEMU's exception numbers, which Unicorn passes to the interrupt hook. */
#define EXCP_SWI            2
#define EXCP_PREFETCH_ABORT 3
#define EXCP_DATA_ABORT     4
#define EXCP_BKPT           7
#define EXCP_EXCEPTION_EXIT 8
#define EXCP_INVSTATE       18

/* Coming back to the same WFI within this many instructions counts as a halt. */
#define HALT_LOOP_INSTRUCTIONS 3
#define TRAPS_IN_A_ROW_MAX     16
#define NO_END_ADDRESS         UINT64_MAX

void cpu_fail(struct cpu *cpu, const char *format, ...)
{
	char text[DIAG_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	diag_set_error(cpu->machine->diag, "at 0x%" PRIx64 ": %s", cpu->pc.address, text);
	cpu->machine->state = MACHINE_FAILED;
}

static uint64_t on_read(uc_engine *uc, uint64_t offset, unsigned int size, void *ctx)
{
	struct mmio_region *mmio = ctx;

	(void)uc;
	return bus_read(mmio->machine, mmio->base + offset, size);
}

static void on_write(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value, void *ctx)
{
	struct mmio_region *mmio = ctx;

	(void)uc;
	bus_write(mmio->machine, mmio->base + offset, size, (uint32_t)value);
}

void cpu_raise_trap(struct cpu *cpu, struct trap trap)
{
	if (cpu->stop)
		return;
	cpu->trap = trap;
	cpu_stop(cpu, STOP_TRAP);
}

static bool on_bad_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
			  int64_t value, void *ctx)
{
	bool fetch = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;

	(void)uc;
	(void)size;
	(void)value;
	cpu_raise_trap(
		ctx, (struct trap){
			     .kind = fetch ? EXCEPTION_FETCH_ABORT : EXCEPTION_DATA_ABORT,
			     .address = address,
			     .on_write = type == UC_MEM_WRITE_UNMAPPED || type == UC_MEM_WRITE_PROT,
		     });
	return false;
}

static void on_exception(uc_engine *uc, uint32_t number, void *ctx)
{
	struct trap trap = { .kind = EXCEPTION_UNDEFINED, .bad_state = number == EXCP_INVSTATE };

	(void)uc;
	if (number == EXCP_SWI)
		trap.kind = EXCEPTION_CALL;
	else if (number == EXCP_PREFETCH_ABORT || number == EXCP_EXCEPTION_EXIT)
		trap.kind = EXCEPTION_FETCH_ABORT;
	else if (number == EXCP_DATA_ABORT)
		trap.kind = EXCEPTION_ALIGNMENT;
	else if (number == EXCP_BKPT)
		trap.kind = EXCEPTION_BREAKPOINT;
	cpu_raise_trap(ctx, trap);
}

static uc_err map_board(struct cpu *cpu)
{
	struct machine *machine = cpu->machine;
	uc_err error = UC_ERR_OK;

	for (unsigned int n = 0; n < machine->memory.count && !error; n++) {
		const struct memory_region *region = &machine->memory.regions[n];

		error = uc_mem_map_ptr(cpu->uc, region->range.base, region->range.size,
				       region->range.flash ? UC_PROT_READ | UC_PROT_EXEC :
							     UC_PROT_ALL,
				       region->bytes);
	}
	for (unsigned int n = 0; n < MMIO_REGIONS_MAX && !error; n++) {
		const struct memory_range *range = &machine->board->mmio_regions[n];
		struct mmio_region *mmio = &cpu->mmio_regions[n];

		*mmio = (struct mmio_region){ machine, range->base };
		if (range->size)
			error = uc_mmio_map(cpu->uc, range->base, range->size, on_read, mmio,
					    on_write, mmio);
	}
	return error;
}

static uc_err open_unicorn(struct cpu *cpu)
{
	uc_err error = uc_open(cpu->type->arch, cpu->type->mode, &cpu->uc);
	uc_hook hook;

	/* uc_ctl_set_cpu_model() shifts into the sign bit of an int, so it is spelled out. */
	error = error ? error :
			uc_ctl(cpu->uc,
			       UC_CTL_CPU_MODEL | 1u << 26 | (unsigned int)UC_CTL_IO_WRITE << 30,
			       cpu->machine->board->cpu_model);
	error = error ? error : map_board(cpu);
	error = error ? error : uc_hook_add(cpu->uc, &hook, UC_HOOK_CODE, cpu_step, cpu, 1, 0);
	error = error ? error : uc_hook_add(cpu->uc, &hook, UC_HOOK_INTR, on_exception, cpu, 1, 0);
	error = error ? error : cpu_check_accesses(cpu);
	return error ? error :
		       uc_hook_add(cpu->uc, &hook, UC_HOOK_MEM_INVALID, on_bad_access, cpu, 1, 0);
}

void cpu_take_exception(struct cpu *cpu, const struct trap *trap, bool tail_chained)
{
	struct exception exception = {
		.kind = trap ? trap->kind : EXCEPTION_IRQ,
		.resume = cpu->pc,
		.tail_chained = tail_chained,
	};

	cpu->type->enter_exception(cpu, &exception, trap);
	if (cpu->machine->state != MACHINE_RUNNING)
		return;
	source_exception(cpu->machine->coresight.source, &exception);
	cpu->pc = exception.handler;
	cpu->it_left = 0;
	cpu->wfi_instruction_count = 0;
	cpu->machine->update_at = 0;
}

static void handle_trap(struct cpu *cpu)
{
	struct trap *trap = &cpu->trap;
	struct pc_state here = cpu_read_pc(cpu);

	if (cpu->type->return_from_exception && cpu->type->return_from_exception(cpu, here.address))
		return;
	if (trap->kind == EXCEPTION_FETCH_ABORT && !cpu->has_current) {
		cpu_fail(cpu, "there is no code here for an exception or a reset to run");
		return;
	}
	if (trap->kind == EXCEPTION_FETCH_ABORT)
		trap->address = here.address;
	if (trap->kind == EXCEPTION_FETCH_ABORT || trap->kind == EXCEPTION_CALL ||
	    trap->bad_state) {
		cpu_retire(cpu, here);
		cpu->pc = here;
	} else if (cpu->has_current) {
		/* The instruction does not complete, but it has taken its cycle. */
		cpu->pc = cpu->current.at;
		cpu->has_current = false;
		cpu->machine->core.cycle++;
	}
	cpu_take_exception(cpu, trap, false);
}

static void handle_wait(struct cpu *cpu)
{
	struct machine *machine = cpu->machine;
	uint64_t count = machine->executed.totals.instructions + 1;
	bool is_halt_loop = cpu->wfi_instruction_count &&
			    count - cpu->wfi_instruction_count <= HALT_LOOP_INSTRUCTIONS &&
			    cpu->pc.address == cpu->wfi_next_address;

	cpu_retire(cpu, cpu->pc);
	cpu->wfi_instruction_count = count;
	cpu->wfi_next_address = cpu->pc.address;
	if ((is_halt_loop || !machine_sleep(machine)) && machine->state == MACHINE_RUNNING)
		machine->state = MACHINE_HALTED;
}

/* Unicorn also returns by itself, at an undefined instruction or a WFI in an IT block. */
static void find_stop_reason(struct cpu *cpu, uc_err error)
{
	if (cpu->has_current && cpu->current.kind == KIND_WAIT) {
		cpu->pc = cpu_read_pc(cpu);
		cpu->stop = STOP_WAIT;
	} else if (error == UC_ERR_INSN_INVALID || error == UC_ERR_EXCEPTION) {
		cpu->trap = (struct trap){
			.kind = EXCEPTION_UNDEFINED,
			.bad_state = cpu->type->mode == UC_MODE_THUMB &&
				     !(cpu_read(cpu, UC_ARM_REG_XPSR) & BIT(24)),
		};
		cpu->stop = STOP_TRAP;
	} else {
		cpu->pc = cpu_read_pc(cpu);
		cpu_fail(cpu, "Unicorn stopped: %s", uc_strerror(error));
	}
}

/* A loop of faults that retires no instruction would never reach the instruction limit. */
static void check_progress(struct cpu *cpu, uint64_t instructions_before)
{
	bool none = cpu->machine->executed.totals.instructions == instructions_before;

	cpu->traps_in_a_row = none && cpu->stop == STOP_TRAP ? cpu->traps_in_a_row + 1 : 0;
	if (cpu->traps_in_a_row > TRAPS_IN_A_ROW_MAX)
		cpu_fail(cpu, "the first instruction of the fault handler faults");
}

static void run(struct cpu *cpu)
{
	cpu->type->reset(cpu);
	while (cpu->machine->state == MACHINE_RUNNING) {
		uint64_t instructions = cpu->machine->executed.totals.instructions;
		uc_err error;

		cpu->stop = STOP_NONE;
		error = uc_emu_start(cpu->uc, unicorn_pc(cpu->pc), NO_END_ADDRESS, 0, 0);
		if (!cpu->stop)
			find_stop_reason(cpu, error);
		if (cpu->stop == STOP_INTERRUPT)
			cpu_take_exception(cpu, NULL, false);
		else if (cpu->stop == STOP_TRAP)
			handle_trap(cpu);
		else if (cpu->stop == STOP_WAIT)
			handle_wait(cpu);
		else if (cpu->stop == STOP_WATCHES_CHANGED)
			cpu_update_watches(cpu);
		check_progress(cpu, instructions);
	}
}

int cpu_run(struct machine *machine)
{
	struct cpu cpu = {
		.machine = machine,
		.type = machine->board->cpu,
		.classifier = classifier_new(&machine->memory),
	};
	uc_err error = cpu.classifier ? open_unicorn(&cpu) : UC_ERR_NOMEM;

	if (!error)
		run(&cpu);
	if (cpu.uc)
		uc_close(cpu.uc);
	classifier_free(cpu.classifier);
	if (error)
		return diag_fail(machine->diag, ERR_MEMORY, "cannot set up Unicorn: %s",
				 uc_strerror(error));
	return machine->state == MACHINE_FAILED ? ERR_LIMIT : 0;
}
