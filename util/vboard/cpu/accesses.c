/* The rules of memory accesses that silicon has and Unicorn lacks. */
#include "vboard/cpu/cpu.h"

#define SCTLR_M BIT(0)
#define SCTLR_A BIT(1)

/* With the MMU on, the board's RAM is taken to be Normal memory, whatever the tables say. */
static bool must_be_aligned(const struct cpu *cpu, uint64_t address)
{
	return !(cpu->sctlr & SCTLR_M) || cpu->sctlr & SCTLR_A ||
	       !memory_at(&cpu->machine->memory, address, 1);
}

/* Unicorn splits some instructions' accesses. The first one tells whether all are aligned. */
static void check_alignment(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
			    int64_t value, void *ctx)
{
	struct cpu *cpu = ctx;
	uint64_t cycle = cpu->machine->core.cycle;

	(void)uc;
	(void)value;
	if (cpu->checked_cycle == cycle)
		return;
	cpu->checked_cycle = cycle;
	if (address & (cpu->type->element_size(cpu, size) - 1) && must_be_aligned(cpu, address))
		cpu_raise_trap(cpu, (struct trap){ .kind = EXCEPTION_ALIGNMENT,
						   .address = address,
						   .on_write = type == UC_MEM_WRITE });
}

static void check_first_use(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
			    int64_t value, void *ctx)
{
	struct cpu *cpu = ctx;
	struct machine *machine = cpu->machine;
	const char *missing = machine->board->missing_ram_step(machine);

	(void)type;
	(void)address;
	(void)size;
	(void)value;
	if (missing)
		diag_note(machine->diag, "advice: RAM is used before %s", missing);
	uc_hook_del(uc, cpu->first_use_hook);
}

uc_err cpu_check_accesses(struct cpu *cpu)
{
	const struct board *board = cpu->machine->board;
	const struct memory_range *ram = &board->memory[1];
	uc_hook hook;

	if (cpu->type->element_size)
		return uc_hook_add(cpu->uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
				   check_alignment, cpu, 1, 0);
	if (board->missing_ram_step)
		return uc_hook_add(cpu->uc, &cpu->first_use_hook, UC_HOOK_MEM_WRITE,
				   check_first_use, cpu, ram->base, ram->base + ram->size - 1);
	return UC_ERR_OK;
}
