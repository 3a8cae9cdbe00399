/* Armv7-M: Unicorn leaves stacking, priorities and exception return to its user. */
#include <elf.h>

#include "vboard/cpu/cpu.h"
#include "vboard/peripherals/nvic.h"

#define XPSR_VECTOR 0x1ff
#define XPSR_PADDED BIT(9)
#define XPSR_T      BIT(24)
#define XPSR_IT     0x0600fc00

#define CONTROL_NPRIV BIT(0)
#define CONTROL_SPSEL BIT(1)

#define EXC_RETURN         0xfffffff1
#define EXC_RETURN_FIRST   0xffffffe0
#define EXC_RETURN_PROCESS BIT(2)
#define EXC_RETURN_THREAD  BIT(3)

#define CFSR_IBUSERR         BIT(8)
#define CFSR_PRECISERR       BIT(9)
#define CFSR_STKERR          BIT(12)
#define CFSR_BFARVALID       BIT(15)
#define CFSR_UNDEFINSTR      BIT(16)
#define CFSR_INVSTATE        BIT(17)
#define CFSR_UNALIGNED       BIT(24)
#define HFSR_FORCED          BIT(30)
#define HFSR_DEBUGEVT        BIT(31)
#define SHCSR_ENABLE(vector) BIT((vector) + 12)

static const int stacked_registers[] = { UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
					 UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR };

struct exception_frame {
	uint32_t registers[ARRAY_SIZE(stacked_registers)];
	uint32_t pc, xpsr;
};

static struct nvic *nvic_of(const struct cpu *cpu)
{
	return (struct nvic *)machine_find_device(cpu->machine, &nvic_type);
}

static uint32_t read_vector(struct cpu *cpu, unsigned int number)
{
	const uint8_t *bytes = memory_at(&cpu->machine->memory, nvic_of(cpu)->vtor + 4 * number, 4);

	return bytes ? read_le32(bytes) : 0;
}

/* The core boots from the table at the start of flash, whatever the ELF's entry point is. */
static void reset(struct cpu *cpu)
{
	nvic_of(cpu)->vtor = (uint32_t)cpu->machine->board->memory[0].base;
	cpu_write(cpu, UC_ARM_REG_SP, read_vector(cpu, 0));
	cpu->pc = (struct pc_state){ read_vector(cpu, 1) & ~1u, ISA_T32 };
}

static bool can_preempt(struct cpu *cpu, unsigned int vector)
{
	int priority = nvic_priority(nvic_of(cpu), vector), base;

	if (priority >= nvic_running_priority(nvic_of(cpu)) ||
	    (priority >= 0 && cpu_read(cpu, UC_ARM_REG_PRIMASK)) ||
	    (priority >= -1 && cpu_read(cpu, UC_ARM_REG_FAULTMASK)))
		return false;
	base = (int)cpu_read(cpu, UC_ARM_REG_BASEPRI);
	return !base || priority < base;
}

static bool takes_interrupt(struct cpu *cpu)
{
	int vector = nvic_highest_pending(nvic_of(cpu));

	return vector != NO_INTERRUPT && can_preempt(cpu, vector);
}

static unsigned int record_fault(struct nvic *nvic, const struct trap *trap)
{
	switch (trap->kind) {
	case EXCEPTION_CALL:
		return VECTOR_SVC;
	case EXCEPTION_BREAKPOINT:
		nvic->hfsr |= HFSR_DEBUGEVT;
		return VECTOR_HARD_FAULT;
	case EXCEPTION_FETCH_ABORT:
		nvic->cfsr |= CFSR_IBUSERR;
		return VECTOR_BUS_FAULT;
	case EXCEPTION_DATA_ABORT:
		nvic->cfsr |= CFSR_PRECISERR | CFSR_BFARVALID;
		nvic->bfar = (uint32_t)trap->address;
		return VECTOR_BUS_FAULT;
	case EXCEPTION_ALIGNMENT:
		nvic->cfsr |= CFSR_UNALIGNED;
		return VECTOR_USAGE_FAULT;
	default:
		nvic->cfsr |= trap->bad_state ? CFSR_INVSTATE : CFSR_UNDEFINSTR;
		return VECTOR_USAGE_FAULT;
	}
}

/* A fault that is disabled or masked becomes a HardFault. */
static unsigned int escalate(struct cpu *cpu, unsigned int vector)
{
	struct nvic *nvic = nvic_of(cpu);
	bool enabled = vector == VECTOR_SVC || vector == VECTOR_HARD_FAULT ||
		       nvic->shcsr & SHCSR_ENABLE(vector);

	if (enabled && can_preempt(cpu, vector))
		return vector;
	if (!can_preempt(cpu, VECTOR_HARD_FAULT))
		cpu_fail(cpu, "the core has locked up: a fault while it handled a HardFault");
	nvic->hfsr |= HFSR_FORCED;
	return VECTOR_HARD_FAULT;
}

/* Returns false if the stack is not in RAM. */
static bool push_exception_frame(struct cpu *cpu, uint32_t pc)
{
	uint32_t sp = (uint32_t)cpu_read(cpu, UC_ARM_REG_SP), exc_return = EXC_RETURN;
	struct exception_frame frame = { .pc = pc,
					 .xpsr = (uint32_t)cpu_read(cpu, UC_ARM_REG_XPSR) };
	uint8_t *stack;

	for (size_t n = 0; n < ARRAY_SIZE(stacked_registers); n++)
		frame.registers[n] = (uint32_t)cpu_read(cpu, stacked_registers[n]);
	frame.xpsr |= sp & 4 ? XPSR_PADDED : 0;
	sp = (sp & ~7u) - sizeof(frame);
	stack = memory_at(&cpu->machine->memory, sp, sizeof(frame));
	if (stack)
		memcpy(stack, &frame, sizeof(frame));
	cpu_write(cpu, UC_ARM_REG_SP, sp);
	if (!(frame.xpsr & XPSR_VECTOR))
		exc_return |=
			EXC_RETURN_THREAD |
			(cpu_read(cpu, UC_ARM_REG_CONTROL) & CONTROL_SPSEL ? EXC_RETURN_PROCESS :
									     0);
	cpu_write(cpu, UC_ARM_REG_LR, exc_return);
	return stack;
}

static void enter_exception(struct cpu *cpu, struct exception *exception, const struct trap *trap)
{
	struct nvic *nvic = nvic_of(cpu);
	struct interrupts *interrupts = &cpu->machine->interrupts;
	unsigned int vector = trap ? escalate(cpu, record_fault(nvic, trap)) :
				     (unsigned int)nvic_highest_pending(nvic);

	if (!exception->tail_chained &&
	    !push_exception_frame(cpu, (uint32_t)exception->resume.address)) {
		nvic->cfsr |= CFSR_STKERR;
		vector = escalate(cpu, VECTOR_BUS_FAULT);
	}
	set_interrupt_bit(interrupts->pending, vector, false);
	set_interrupt_bit(interrupts->active, vector, true);
	nvic->current = exception->number = vector;
	dwt_exception(&cpu->machine->coresight, vector, DWT_ENTERED);
	/* Writing a non-zero exception number also switches Unicorn to the main stack. */
	cpu_write(cpu, UC_ARM_REG_XPSR,
		  (cpu_read(cpu, UC_ARM_REG_XPSR) & ~(XPSR_VECTOR | XPSR_IT)) | XPSR_T | vector);
	exception->handler = (struct pc_state){ read_vector(cpu, vector) & ~1u, ISA_T32 };
}

static void restore_exception_frame(struct cpu *cpu, const struct exception_frame *frame,
				    uint32_t sp, bool process)
{
	uint64_t control = cpu_read(cpu, UC_ARM_REG_CONTROL) & ~CONTROL_SPSEL;

	for (size_t n = 0; n < ARRAY_SIZE(stacked_registers); n++)
		cpu_write(cpu, stacked_registers[n], frame->registers[n]);
	cpu_write(cpu, process ? UC_ARM_REG_PSP : UC_ARM_REG_MSP,
		  sp + sizeof(*frame) + (frame->xpsr & XPSR_PADDED ? 4 : 0));
	/* Unicorn lets only privileged thread code choose the stack. */
	cpu_write(cpu, UC_ARM_REG_CONTROL, control & ~CONTROL_NPRIV);
	cpu_write(cpu, UC_ARM_REG_XPSR_NZCVQG, frame->xpsr & ~XPSR_PADDED);
	cpu_write(cpu, UC_ARM_REG_CONTROL, control | (process ? CONTROL_SPSEL : 0));
	nvic_of(cpu)->current = frame->xpsr & XPSR_VECTOR;
}

static bool return_from_exception(struct cpu *cpu, uint64_t pc)
{
	struct nvic *nvic = nvic_of(cpu);
	bool process = pc & EXC_RETURN_PROCESS;
	struct exception_frame frame;
	const uint8_t *stack;
	uint32_t sp;

	if (pc < EXC_RETURN_FIRST || !nvic->current || nvic->current >= INTERRUPTS_MAX)
		return false;
	sp = (uint32_t)cpu_read(cpu, process ? UC_ARM_REG_PSP : UC_ARM_REG_MSP);
	stack = memory_at(&cpu->machine->memory, sp, sizeof(frame));
	if (!stack)
		return false;
	memcpy(&frame, stack, sizeof(frame));
	set_interrupt_bit(cpu->machine->interrupts.active, nvic->current, false);
	machine_update(cpu->machine);
	cpu->current.returns_from_exception = true;
	cpu->current.tail_chains = takes_interrupt(cpu);
	cpu->pc = (struct pc_state){ frame.pc & ~1u, ISA_T32 };
	cpu_retire(cpu, cpu->pc);
	dwt_exception(&cpu->machine->coresight, nvic->current, DWT_LEFT);
	if (cpu->current.tail_chains) {
		cpu_write(cpu, UC_ARM_REG_LR, pc | 1);
		cpu_take_exception(cpu, NULL, true);
	} else {
		restore_exception_frame(cpu, &frame, sp, process);
		dwt_exception(&cpu->machine->coresight, nvic->current, DWT_RETURNED_TO);
	}
	cpu->machine->update_at = 0;
	return true;
}

const struct cpu_type armv7m_cpu = {
	.arch = UC_ARCH_ARM,
	.mode = UC_MODE_THUMB, /* UC_MODE_MCLASS would force a Cortex-M33 */
	.elf_machine = EM_ARM,
	.reset = reset,
	.takes_interrupt = takes_interrupt,
	.enter_exception = enter_exception,
	.return_from_exception = return_from_exception,
};
