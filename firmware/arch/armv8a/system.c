/* AArch64: faults, and reset and other cores through PSCI (Arm DEN 0022). */

#include "platform/board.h"
#include "platform/internal.h"

#define ESR_EC(esr)              (((esr) >> 26) & 0x3f)
#define ESR_EC_UNKNOWN           0x00
#define ESR_EC_INSTRUCTION_ABORT 0x21
#define ESR_EC_PC_ALIGNMENT      0x22
#define ESR_EC_DATA_ABORT        0x25
#define ESR_EC_BRK               0x3c

#define PSCI_SYSTEM_RESET 0x84000009
#define PSCI_CPU_ON       0xc4000003

struct exception_frame {
	uint64_t registers[FAULT_REGISTERS];
	uint64_t lr, sp;
};

/* Shared with start.S. */
void arch_fault(const struct exception_frame *frame);
void arch_call_svc_handler(void);
void secondary_entry(void);

/* start.S has checked that it exists. */
#pragma weak SVC_Handler

static void describe_cause(struct fault *fault)
{
	switch (ESR_EC(fault->status)) {
	case ESR_EC_UNKNOWN:
		fault->cause = "undefined instruction";
		break;
	case ESR_EC_BRK:
		fault->cause = "breakpoint instruction";
		break;
	case ESR_EC_INSTRUCTION_ABORT:
	case ESR_EC_PC_ALIGNMENT:
		fault->cause = "bad instruction fetch";
		fault->address = SYSREG_READ(far_el1);
		break;
	case ESR_EC_DATA_ABORT:
		fault->cause = "bad data access";
		fault->address = SYSREG_READ(far_el1);
		break;
	default:
		fault->cause = "unhandled exception";
	}
}

void arch_fault(const struct exception_frame *frame)
{
	/* No memset() or memcpy(): picolibc's work bytewise, and would flood the trace. */
	const volatile uint64_t *saved = frame->registers;
	struct fault fault;

	platform_fault_entered();
	fault.pc = SYSREG_READ(elr_el1);
	fault.lr = frame->lr;
	fault.sp = frame->sp;
	fault.psr = SYSREG_READ(spsr_el1);
	fault.status = SYSREG_READ(esr_el1);
	fault.address = 0;

	cpu_set_exception(EXCEPTION_FAULT);
	for (int i = 0; i < FAULT_REGISTERS; i++)
		fault.registers[i] = saved[i];
	describe_cause(&fault);
	platform_fault(&fault);
}

void arch_call_svc_handler(void)
{
	unsigned int interrupted = irq_current();

	cpu_set_exception(EXCEPTION_SVC);
	SVC_Handler();
	cpu_set_exception(interrupted);
}

#define PSCI_CALL(instruction)                                                                   \
	__asm__ volatile(instruction " #0"                                                       \
			 : "+r"(x0), "+r"(x1), "+r"(x2)                                          \
			 :                                                                       \
			 : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", \
			   "x14", "x15", "x16", "x17", "memory")

static bool psci_call(uint64_t function, uint64_t first, uint64_t second)
{
	bool by_hvc = this_board.psci == PSCI_HVC;
	register uint64_t x0 __asm__("x0") = function;
	register uint64_t x1 __asm__("x1") = first;
	register uint64_t x2 __asm__("x2") = second;

	/* NOLINTNEXTLINE(bugprone-branch-clone): the check does not compare assembly */
	if (by_hvc)
		PSCI_CALL("hvc");
	else
		PSCI_CALL("smc");
	return (int32_t)x0 == 0;
}

void arch_reset(void)
{
	psci_call(PSCI_SYSTEM_RESET, 0, 0);
}

#if CONFIG_CORES > 1
bool arch_release_core(unsigned int number)
{
	uint64_t target = (uint64_t)number << cpu_number_shift(SYSREG_READ(mpidr_el1));

	return psci_call(PSCI_CPU_ON, target, (uintptr_t)secondary_entry);
}
#endif
