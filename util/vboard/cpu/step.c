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

struct place cpu_read_place(struct cpu *cpu)
{
	if (cpu->type->arch == UC_ARCH_ARM64)
		return (struct place){ cpu_read(cpu, UC_ARM64_REG_PC), SET_A64 };
	return (struct place){ cpu_read(cpu, UC_ARM_REG_PC),
			       cpu->type->mode == UC_MODE_THUMB ||
					       cpu_read(cpu, UC_ARM_REG_CPSR) & CPSR_T ?
				       SET_T32 :
				       SET_A32 };
}

void cpu_stop(struct cpu *cpu, enum stop_reason reason)
{
	cpu->stop = reason;
	uc_emu_stop(cpu->uc);
}

static inline void begin(struct cpu *cpu, struct place place, const struct classified *what)
{
	struct retired *current = &cpu->current;

	current->at = place;
	current->size = what->size;
	current->kind = what->kind;
	current->links = what->links;
	current->returns_from_exception = what->returns_from_exception;
	current->passed = true;
	current->chains = false;
	cpu->tests_register = what->tests_register;
	cpu->opcode = what->opcode;
	cpu->has_current = true;
	cpu->it_left -= cpu->it_left > 0;
}

static inline void complete(struct cpu *cpu, struct place next)
{
	struct machine *machine = cpu->machine;
	struct retired *current = &cpu->current;

	current->next = next;
	current->cycle = machine->core.cycle;
	current->cycles = 1 + (is_taken_branch(current) ? machine->branch_cycles : 0);
	machine->core.cycle += current->cycles;
	cpu->has_current = false;
	source_retire(machine->coresight.source, current);
}

/* Unicorn does not call the hook for an instruction that fails its condition in an IT block. */
static void complete_with_skipped(struct cpu *cpu, struct place next)
{
	for (;;) {
		struct place following = { cpu->current.at.address + cpu->current.size, SET_T32 };

		complete(cpu, following);
		if (following.address >= next.address)
			return;
		begin(cpu, following, classify(cpu->classifier, following));
		cpu->current.passed = false;
	}
}

static inline __attribute__((always_inline)) void retire(struct cpu *cpu, struct place next)
{
	struct retired *current = &cpu->current;
	uint64_t skipped = next.address - current->at.address - current->size;

	if (!cpu->has_current)
		return;
	if (cpu->tests_register)
		current->passed = skipped;
	if (unlikely(current->at.set == SET_T32 && skipped && skipped <= IT_BLOCK_BYTES &&
		     !is_taken_branch(current)))
		complete_with_skipped(cpu, next);
	else
		complete(cpu, next);
}

void cpu_retire(struct cpu *cpu, struct place next)
{
	retire(cpu, next);
}

/* Unicorn cannot stop inside an IT block. */
static bool must_stop(struct cpu *cpu, struct place place)
{
	struct machine *machine = cpu->machine;

	if (machine->core.cycle >= machine->update_at)
		machine_update(machine);
	cpu->place = place;
	if (machine->state != MACHINE_RUNNING)
		cpu_stop(cpu, STOP_MACHINE);
	else if (machine->interrupts.asserted && !cpu->it_left && cpu->type->takes_interrupt(cpu))
		cpu_stop(cpu, STOP_INTERRUPT);
	return cpu->stop;
}

static void check_endless(struct cpu *cpu)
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
	struct place following = { cpu->current.at.address + cpu->current.size,
				   cpu->current.at.set };

	if (special == SPECIAL_IT) {
		cpu->it_left = 4 - __builtin_ctz(cpu->opcode);
	} else if (special == SPECIAL_ENDLESS) {
		check_endless(cpu);
	} else if (in_it_block) {
		return;
	} else if (special == SPECIAL_WFI) {
		cpu->place = following;
		cpu_stop(cpu, STOP_WAIT);
	} else if (special == SPECIAL_SKIP ||
		   (cpu->type->emulate && cpu->type->emulate(cpu, cpu->opcode))) {
		cpu_write(cpu, following.set == SET_A64 ? UC_ARM64_REG_PC : UC_ARM_REG_PC,
			  place_to_pc(following));
	}
}

/* Only a branch changes the instruction set, and asking Unicorn is slow. */
static inline enum instruction_set present_set(struct cpu *cpu)
{
	if (!cpu->has_current)
		return cpu->place.set;
	if (cpu->type != &armv7a_cpu || !is_taken_branch(&cpu->current))
		return cpu->current.at.set;
	return cpu_read(cpu, UC_ARM_REG_CPSR) & CPSR_T ? SET_T32 : SET_A32;
}

void cpu_step(uc_engine *uc, uint64_t address, uint32_t size, void *ctx)
{
	struct cpu *cpu = ctx;
	struct machine *machine = cpu->machine;
	struct place place = { address, present_set(cpu) };
	const struct classified *what;
	bool in_it_block;

	(void)uc;
	(void)size;
	if (unlikely(cpu->stop))
		return;
	retire(cpu, place);
	if (unlikely(machine->core.cycle >= machine->update_at || machine->interrupts.asserted) &&
	    must_stop(cpu, place))
		return;
	what = classify(cpu->classifier, place);
	in_it_block = cpu->it_left;
	begin(cpu, place, what);
	if (what->condition != CONDITION_ALWAYS)
		cpu->current.passed =
			condition_holds(what->condition, (uint32_t)cpu_read(cpu, UC_ARM_REG_CPSR));
	if (unlikely(what->special) && cpu->current.passed)
		run_special(cpu, what->special, in_it_block);
}
