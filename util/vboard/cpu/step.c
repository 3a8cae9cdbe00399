/* The work for each instruction: this is the hot path. */
#include <inttypes.h>

#include "vboard/coresight/source.h"
#include "vboard/cpu/cpu.h"

#define CPSR_T         BIT(5)
#define IT_BLOCK_BYTES 16

static bool condition_holds(unsigned int condition, uint32_t psr)
{
	bool n = psr & BIT(31), z = psr & BIT(30), c = psr & BIT(29), v = psr & BIT(28);
	const bool tests[] = { z, c, n, v, c && !z, n == v, n == v && !z };

	return tests[condition / 2] != (condition & 1);
}

struct pc_state cpu_read_pc(struct cpu *cpu)
{
	if (cpu->type->arch == UC_ARCH_ARM64)
		return (struct pc_state){ cpu_read(cpu, UC_ARM64_REG_PC), ISA_A64 };
	return (struct pc_state){ cpu_read(cpu, UC_ARM_REG_PC),
				  cpu->type->mode == UC_MODE_THUMB ||
						  cpu_read(cpu, UC_ARM_REG_CPSR) & CPSR_T ?
					  ISA_T32 :
					  ISA_A32 };
}

void cpu_stop(struct cpu *cpu, enum stop_reason reason)
{
	cpu->stop = reason;
	uc_emu_stop(cpu->uc);
}

static inline void begin(struct cpu *cpu, struct pc_state pc, const struct instruction_info *info)
{
	struct retired_instruction *current = &cpu->current;

	current->at = pc;
	current->size = info->size;
	current->kind = info->kind;
	current->is_call = info->is_call;
	current->returns_from_exception = info->returns_from_exception;
	current->passed = true;
	current->tail_chains = false;
	cpu->taken_shown_by_next_pc = info->taken_shown_by_next_pc;
	cpu->opcode = info->opcode;
	cpu->has_current = true;
	cpu->it_left -= cpu->it_left > 0;
}

static inline void complete(struct cpu *cpu, struct pc_state next)
{
	struct machine *machine = cpu->machine;
	struct retired_instruction *current = &cpu->current;

	current->next = next;
	current->cycle = machine->core.cycle;
	current->cycles = 1 + (is_taken_branch(current) ? machine->branch_cycles : 0);
	machine->core.cycle += current->cycles;
	machine->core.last_pc = current->at.address;
	cpu->has_current = false;
	source_retire(machine->coresight.source, current);
}

/* Unicorn does not call the hook for an instruction that fails its condition in an IT block. */
static void complete_with_skipped(struct cpu *cpu, struct pc_state next)
{
	for (;;) {
		struct pc_state following = { cpu->current.at.address + cpu->current.size,
					      ISA_T32 };

		complete(cpu, following);
		if (following.address >= next.address)
			return;
		begin(cpu, following, classify(cpu->classifier, following));
		cpu->current.passed = false;
	}
}

static inline __attribute__((always_inline)) void retire(struct cpu *cpu, struct pc_state next)
{
	struct retired_instruction *current = &cpu->current;
	uint64_t skipped = next.address - current->at.address - current->size;

	if (!cpu->has_current)
		return;
	if (cpu->taken_shown_by_next_pc)
		current->passed = skipped;
	if (unlikely(current->at.isa == ISA_T32 && skipped && skipped <= IT_BLOCK_BYTES &&
		     !is_taken_branch(current)))
		complete_with_skipped(cpu, next);
	else
		complete(cpu, next);
}

void cpu_retire(struct cpu *cpu, struct pc_state next)
{
	retire(cpu, next);
}

/* Unicorn cannot stop inside an IT block. */
static bool must_stop(struct cpu *cpu, struct pc_state pc)
{
	struct machine *machine = cpu->machine;

	if (machine->core.cycle >= machine->update_at)
		machine_update(machine);
	cpu->pc = pc;
	if (machine->state != MACHINE_RUNNING)
		cpu_stop(cpu, STOP_MACHINE);
	else if (machine->coresight.watches_changed && cpu->it_left)
		machine->update_at = 0;
	else if (machine->coresight.watches_changed)
		cpu_stop(cpu, STOP_WATCHES_CHANGED);
	else if (machine->interrupts.asserted && !cpu->it_left && cpu->type->takes_interrupt(cpu))
		cpu_stop(cpu, STOP_INTERRUPT);
	return cpu->stop;
}

static void check_self_branch(struct cpu *cpu)
{
	struct machine *machine = cpu->machine;

	if (machine->next_event != NEVER)
		return;
	diag_note(machine->diag, "the core is stuck in a branch to itself at 0x%" PRIx64,
		  cpu->current.at.address);
	machine->state = MACHINE_STUCK;
	machine->update_at = 0;
}

static void run_special(struct cpu *cpu, enum special special, bool in_it_block)
{
	struct pc_state following = { cpu->current.at.address + cpu->current.size,
				      cpu->current.at.isa };

	if (special == SPECIAL_IT) {
		cpu->it_left = 4 - __builtin_ctz(cpu->opcode);
	} else if (special == SPECIAL_SELF_BRANCH) {
		check_self_branch(cpu);
	} else if (in_it_block) {
		return;
	} else if (special == SPECIAL_WFI) {
		cpu->pc = following;
		cpu_stop(cpu, STOP_WAIT);
	} else if (special == SPECIAL_SKIP ||
		   (cpu->type->emulate && cpu->type->emulate(cpu, cpu->opcode))) {
		cpu_write(cpu, following.isa == ISA_A64 ? UC_ARM64_REG_PC : UC_ARM_REG_PC,
			  unicorn_pc(following));
	}
}

/* Reading CPSR is slow, so it is read only after a branch, which can change the ISA. */
static inline enum isa current_isa(struct cpu *cpu)
{
	if (!cpu->has_current)
		return cpu->pc.isa;
	if (cpu->type != &armv7a_cpu || !is_taken_branch(&cpu->current))
		return cpu->current.at.isa;
	return cpu_read(cpu, UC_ARM_REG_CPSR) & CPSR_T ? ISA_T32 : ISA_A32;
}

void cpu_step(uc_engine *uc, uint64_t address, uint32_t size, void *ctx)
{
	struct cpu *cpu = ctx;
	struct machine *machine = cpu->machine;
	struct pc_state pc = { address, current_isa(cpu) };
	const struct instruction_info *info;
	bool in_it_block;

	(void)uc;
	(void)size;
	if (unlikely(cpu->stop))
		return;
	retire(cpu, pc);
	if (unlikely(machine->core.cycle >= machine->update_at || machine->interrupts.asserted) &&
	    must_stop(cpu, pc))
		return;
	info = classify(cpu->classifier, pc);
	in_it_block = cpu->it_left;
	begin(cpu, pc, info);
	if (info->condition != CONDITION_ALWAYS)
		cpu->current.passed =
			condition_holds(info->condition, (uint32_t)cpu_read(cpu, UC_ARM_REG_CPSR));
	if (unlikely(info->special) && cpu->current.passed)
		run_special(cpu, info->special, in_it_block);
}
