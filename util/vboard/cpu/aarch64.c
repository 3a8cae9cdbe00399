/* AArch64 at Non-secure EL1. EL2 and EL3 run no code: their PSCI calls are emulated here. */
#include <elf.h>

#include "vboard/coresight/source.h"
#include "vboard/cpu/cpu.h"

#define MIDR_EL1        SYSREG(3, 0, 0, 0, 0)
#define MPIDR_EL1       SYSREG(3, 0, 0, 0, 5)
#define ID_AA64DFR0_EL1 SYSREG(3, 0, 0, 5, 0)
#define SCTLR_EL1       SYSREG(3, 0, 1, 0, 0)
#define SPSR_EL1        SYSREG(3, 0, 4, 0, 0)
#define CONTEXTIDR_EL1  SYSREG(3, 0, 13, 0, 1)
#define HCR_EL2         SYSREG(3, 4, 1, 1, 0)
#define SCR_EL3         SYSREG(3, 6, 1, 1, 0)

#define SCR_NS_RW      0x401
#define HCR_RW         BIT(31)
#define DEBUG_FEATURES 0x10305106 /* a Cortex-A53's */

#define PSTATE_SP_ELX    BIT(0)
#define PSTATE_I         BIT(7)
#define PSTATE_EL1H_DAIF 0x3c5
#define PSTATE_NZCV      0xf0000000

#define ESR_IL    BIT(25)
#define ESR_WRITE BIT(6)

#define OPCODE_TSB_CSYNC 0xd503225f
#define OPCODE_HVC_0     0xd4000002
#define OPCODE_SMC_0     0xd4000003

#define PSCI_SYSTEM_OFF   0x84000008
#define PSCI_SYSTEM_RESET 0x84000009

static void write_system_register(struct cpu *cpu, unsigned int name, uint64_t value)
{
	uc_arm64_cp_reg reg = {
		.op0 = field(name, 15, 14),
		.op1 = field(name, 13, 11),
		.crn = field(name, 10, 7),
		.crm = field(name, 6, 3),
		.op2 = field(name, 2, 0),
		.val = value,
	};

	uc_reg_write(cpu->uc, UC_ARM64_REG_CP_REG, &reg);
}

static void reset(struct cpu *cpu)
{
	write_system_register(cpu, SCR_EL3, SCR_NS_RW);
	write_system_register(cpu, HCR_EL2, HCR_RW);
	cpu_write(cpu, UC_ARM64_REG_PSTATE, PSTATE_EL1H_DAIF);
	cpu->machine->core.level = 1;
	cpu->pc = (struct pc_state){ cpu->machine->entry, ISA_A64 };
}

static bool takes_interrupt(struct cpu *cpu)
{
	return !(cpu_read(cpu, UC_ARM64_REG_PSTATE) & PSTATE_I);
}

static uint32_t syndrome(const struct cpu *cpu, const struct trap *trap)
{
	switch (trap->kind) {
	case EXCEPTION_CALL:
		return 0x15u << 26 | field(cpu->opcode, 20, 5);
	case EXCEPTION_BREAKPOINT:
		return 0x3cu << 26 | field(cpu->opcode, 20, 5);
	case EXCEPTION_FETCH_ABORT:
		return 0x21u << 26 | 0x10;
	case EXCEPTION_DATA_ABORT:
		return 0x25u << 26 | 0x10 | (trap->on_write ? ESR_WRITE : 0);
	case EXCEPTION_ALIGNMENT:
		return 0x25u << 26 | 0x21 | (trap->on_write ? ESR_WRITE : 0);
	default:
		return 0;
	}
}

static void enter_exception(struct cpu *cpu, struct exception *exception, const struct trap *trap)
{
	uint64_t pstate = cpu_read(cpu, UC_ARM64_REG_PSTATE);
	uint64_t vector = (pstate & PSTATE_SP_ELX ? 0x200 : 0) + (trap ? 0 : 0x80);

	if (field(pstate, 3, 2) != 1) {
		cpu_fail(cpu, "an exception from EL%u; only EL1 is modelled", field(pstate, 3, 2));
		return;
	}
	if (!(pstate & PSTATE_SP_ELX)) {
		cpu_write(cpu, UC_ARM64_REG_SP_EL0, cpu_read(cpu, UC_ARM64_REG_SP));
		cpu_write(cpu, UC_ARM64_REG_SP, cpu_read(cpu, UC_ARM64_REG_SP_EL1));
	}
	if (trap) {
		cpu_write(cpu, UC_ARM64_REG_ESR_EL1, syndrome(cpu, trap) | ESR_IL);
		cpu_write(cpu, UC_ARM64_REG_FAR_EL1, trap->address);
	}
	write_system_register(cpu, SPSR_EL1, pstate);
	cpu_write(cpu, UC_ARM64_REG_ELR_EL1, exception->resume.address);
	cpu_write(cpu, UC_ARM64_REG_PSTATE, (pstate & PSTATE_NZCV) | PSTATE_EL1H_DAIF);
	exception->handler =
		(struct pc_state){ cpu_read(cpu, UC_ARM64_REG_VBAR_EL1) + vector, ISA_A64 };
}

static void call_psci(struct cpu *cpu)
{
	uint32_t function = (uint32_t)cpu_read(cpu, UC_ARM64_REG_X0);

	if (function == PSCI_SYSTEM_RESET)
		cpu->machine->state = MACHINE_RESETTING;
	else if (function == PSCI_SYSTEM_OFF)
		cpu->machine->state = MACHINE_HALTED;
	cpu->machine->update_at = 0;
	cpu_write(cpu, UC_ARM64_REG_X0, (uint64_t)-1); /* NOT_SUPPORTED: there is one core */
}

static bool access_register(struct machine *machine, unsigned int name, bool write, uint64_t *value)
{
	if (name == CONTEXTIDR_EL1 && write)
		machine->core.context_id = (uint32_t)*value;
	if ((name == MIDR_EL1 || name == MPIDR_EL1) && !write) {
		*value = coresight_id(&machine->coresight.source->component,
				      name == MIDR_EL1 ? "MIDR" : "MPIDR");
		return *value; /* Unicorn has its own for a board that lists none */
	}
	if (name == ID_AA64DFR0_EL1 && !write) {
		*value = DEBUG_FEATURES | coresight_debug_features(&machine->coresight);
		return true;
	}
	return generic_timer_access(machine_find_device(machine, &generic_timer_type), name, write,
				    value) ||
	       coresight_system_register(&machine->coresight, name, write, value);
}

static int general_register(unsigned int number)
{
	static const int last[] = { UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_XZR };

	return number < 29 ? UC_ARM64_REG_X0 + (int)number : last[number - 29];
}

static bool emulate(struct cpu *cpu, uint32_t opcode)
{
	int general = general_register(field(opcode, 4, 0));
	bool write = !(opcode & BIT(21));
	uint64_t value;

	if (opcode == OPCODE_HVC_0 || opcode == OPCODE_SMC_0) {
		call_psci(cpu);
		return true;
	}
	if (opcode == OPCODE_TSB_CSYNC)
		source_drain(cpu->machine->coresight.source);
	if ((opcode & 0xffd00000) != 0xd5100000) /* MRS or MSR, with a register */
		return false;
	value = write && general != UC_ARM64_REG_XZR ? cpu_read(cpu, general) : 0;
	if (write && field(opcode, 20, 5) == SCTLR_EL1)
		cpu->sctlr = (uint32_t)value;
	if (!access_register(cpu->machine, field(opcode, 20, 5), write, &value))
		return false;
	if (!write && general != UC_ARM64_REG_XZR)
		cpu_write(cpu, general, value);
	return true;
}

/* Unicorn accesses a vector register 8 bytes at a time, whatever the size of its elements. */
static unsigned int element_size(const struct cpu *cpu, unsigned int size)
{
	uint32_t opcode = cpu->opcode;

	if (field(opcode, 27, 25) != 6) /* not a vector load or store */
		return size;
	if (field(opcode, 29, 28) == 0) /* LD1 to LD4 and their stores: one lane, or all */
		return opcode & BIT(24) ? size : BIT(field(opcode, 11, 10));
	if (field(opcode, 29, 28) == 3) /* one register */
		return field(opcode, 31, 30) == 0 && opcode & BIT(23) ? 16 : size;
	return field(opcode, 31, 30) == 2 ? 16 : size; /* a pair, or a literal */
}

const struct cpu_type aarch64_cpu = {
	.arch = UC_ARCH_ARM64,
	.mode = UC_MODE_ARM,
	.elf_machine = EM_AARCH64,
	.reset = reset,
	.takes_interrupt = takes_interrupt,
	.enter_exception = enter_exception,
	.emulate = emulate,
	.element_size = element_size,
};
