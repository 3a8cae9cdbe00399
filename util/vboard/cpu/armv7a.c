/* Armv7-A, in the privileged modes of one security state. */
#include <elf.h>

#include "vboard/cpu/cpu.h"

#define MODE_IRQ       0x12
#define MODE_SVC       0x13
#define MODE_ABORT     0x17
#define MODE_UNDEFINED 0x1b
#define CPSR_MODE      0x1f
#define CPSR_T         BIT(5)
#define CPSR_F         BIT(6)
#define CPSR_I         BIT(7)
#define CPSR_A         BIT(8)
#define CPSR_IT        0x0600fc00

#define SCTLR_V      BIT(13)
#define SCTLR_TE     BIT(30)
#define HIGH_VECTORS 0xffff0000

#define FSR_ALIGNMENT 0x1
#define FSR_DEBUG     0x2
#define FSR_EXTERNAL  0x8
#define FSR_WRITE     BIT(11)

/* The bits of an MCR or MRC that name a register of coprocessor 15. */
#define CP15(crn, crm, op2) ((crn) << 16 | 15 << 8 | (op2) << 5 | (crm))
#define CP15_MASK           0x00ef0fef

static void reset(struct cpu *cpu)
{
	uint64_t entry = cpu->machine->entry;

	cpu_write(cpu, UC_ARM_REG_CPSR, MODE_SVC | CPSR_A | CPSR_I | CPSR_F);
	cpu->pc = (struct pc_state){ entry & ~1ull, entry & 1 ? ISA_T32 : ISA_A32 };
}

static bool takes_interrupt(struct cpu *cpu)
{
	return !(cpu_read(cpu, UC_ARM_REG_CPSR) & CPSR_I);
}

static void record_fault(struct cpu *cpu, const struct trap *trap)
{
	if (trap->kind == EXCEPTION_DATA_ABORT || trap->kind == EXCEPTION_ALIGNMENT) {
		cpu->cp15.dfar = (uint32_t)trap->address;
		cpu->cp15.dfsr =
			(trap->kind == EXCEPTION_ALIGNMENT ? FSR_ALIGNMENT : FSR_EXTERNAL) |
			(trap->on_write ? FSR_WRITE : 0);
	} else if (trap->kind == EXCEPTION_FETCH_ABORT || trap->kind == EXCEPTION_BREAKPOINT) {
		cpu->cp15.ifar = (uint32_t)trap->address;
		cpu->cp15.ifsr = trap->kind == EXCEPTION_BREAKPOINT ? FSR_DEBUG : FSR_EXTERNAL;
	}
}

static void enter_exception(struct cpu *cpu, struct exception *exception, const struct trap *trap)
{
	/* LR is the preferred return address plus the offset for the instruction set. */
	static const struct entry {
		uint8_t vector, mode, a32_offset, t32_offset;
	} entries[] = {
		[EXCEPTION_UNDEFINED] = { 0x04, MODE_UNDEFINED, 4, 2 },
		[EXCEPTION_CALL] = { 0x08, MODE_SVC, 0, 0 },
		[EXCEPTION_BREAKPOINT] = { 0x0c, MODE_ABORT, 4, 4 },
		[EXCEPTION_FETCH_ABORT] = { 0x0c, MODE_ABORT, 4, 4 },
		[EXCEPTION_DATA_ABORT] = { 0x10, MODE_ABORT, 8, 8 },
		[EXCEPTION_ALIGNMENT] = { 0x10, MODE_ABORT, 8, 8 },
		[EXCEPTION_IRQ] = { 0x18, MODE_IRQ, 4, 4 },
	};
	const struct entry *entry = &entries[exception->kind];
	bool from_thumb = exception->resume.isa == ISA_T32;
	uint32_t cpsr = (uint32_t)cpu_read(cpu, UC_ARM_REG_CPSR);

	if (trap)
		record_fault(cpu, trap);
	cpu_write(cpu, UC_ARM_REG_CPSR,
		  (cpsr & ~(CPSR_MODE | CPSR_T | CPSR_IT)) | entry->mode | CPSR_I);
	cpu_write(cpu, UC_ARM_REG_SPSR, cpsr);
	cpu_write(cpu, UC_ARM_REG_LR,
		  exception->resume.address + (from_thumb ? entry->t32_offset : entry->a32_offset));
	exception->handler = (struct pc_state){
		(cpu->sctlr & SCTLR_V ? HIGH_VECTORS : cpu->cp15.vbar) + entry->vector,
		cpu->sctlr & SCTLR_TE ? ISA_T32 : ISA_A32,
	};
}

static int general_register(unsigned int number)
{
	static const int last[] = { UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_APSR_NZCV };

	return number < 13 ? UC_ARM_REG_R0 + (int)number : last[number - 13];
}

static void watch_write(struct cpu *cpu, uint32_t name, uint32_t value)
{
	if (name == CP15(1, 0, 0))
		cpu->sctlr = value;
	else if (name == CP15(12, 0, 0))
		cpu->cp15.vbar = value & ~0x1fu;
	else if (name == CP15(13, 0, 1))
		cpu->machine->core.context_id = value;
}

static const uint32_t *fault_register(const struct cpu *cpu, uint32_t name)
{
	switch (name) {
	case CP15(5, 0, 0):
		return &cpu->cp15.dfsr;
	case CP15(5, 0, 1):
		return &cpu->cp15.ifsr;
	case CP15(6, 0, 0):
		return &cpu->cp15.dfar;
	case CP15(6, 0, 2):
		return &cpu->cp15.ifar;
	default:
		return NULL;
	}
}

static bool emulate(struct cpu *cpu, uint32_t opcode)
{
	int general = general_register(field(opcode, 15, 12));
	const uint32_t *value = fault_register(cpu, opcode & CP15_MASK);

	if (!(opcode & BIT(20))) {
		watch_write(cpu, opcode & CP15_MASK, (uint32_t)cpu_read(cpu, general));
		return false;
	}
	if (value)
		cpu_write(cpu, general, *value);
	return value;
}

/* LDRD and the 64-bit floating-point accesses need only words to be aligned. */
static unsigned int element_size(const struct cpu *cpu, unsigned int size)
{
	(void)cpu;
	return MIN(size, 4);
}

const struct cpu_type armv7a_cpu = {
	.arch = UC_ARCH_ARM,
	.mode = UC_MODE_ARM,
	.elf_machine = EM_ARM,
	.reset = reset,
	.takes_interrupt = takes_interrupt,
	.enter_exception = enter_exception,
	.emulate = emulate,
	.element_size = element_size,
};
