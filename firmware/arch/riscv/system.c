/* RISC-V: faults, environment calls and reset. */

#include "platform/board.h"
#include "platform/internal.h"

#define MCAUSE_FETCH_MISALIGNED    0
#define MCAUSE_FETCH_ACCESS        1
#define MCAUSE_ILLEGAL_INSTRUCTION 2
#define MCAUSE_BREAKPOINT          3
#define MCAUSE_LOAD_MISALIGNED     4
#define MCAUSE_STORE_ACCESS        7

#define ECALL_SIZE 4

/* Shared with start.S. `registers` are x0 to x31. */
void arch_fault(const volatile uintptr_t *registers);
void arch_call_svc_handler(void);

/* start.S has checked that it exists. */
#pragma weak SVC_Handler

static void describe_cause(struct fault *fault)
{
	switch (fault->status) {
	case MCAUSE_ILLEGAL_INSTRUCTION:
		fault->cause = "undefined instruction";
		break;
	case MCAUSE_BREAKPOINT:
		fault->cause = "breakpoint instruction";
		break;
	case MCAUSE_FETCH_MISALIGNED:
	case MCAUSE_FETCH_ACCESS:
		fault->cause = "bad instruction fetch";
		fault->address = CSR_READ(mtval);
		break;
	case MCAUSE_LOAD_MISALIGNED ... MCAUSE_STORE_ACCESS:
		fault->cause = "bad data access";
		fault->address = CSR_READ(mtval);
		break;
	default:
		fault->cause = "unhandled exception";
	}
}

void arch_fault(const volatile uintptr_t *registers)
{
	struct fault fault;

	platform_fault_entered();
	fault.pc = CSR_READ(mepc);
	fault.lr = registers[1];
	fault.sp = registers[2];
	fault.psr = CSR_READ(mstatus);
	fault.status = CSR_READ(mcause);
	fault.address = 0;

	cpu_set_exception(EXCEPTION_FAULT);
	for (int i = 0; i < FAULT_REGISTERS; i++)
		fault.registers[i] = registers[i];
	describe_cause(&fault);
	platform_fault(&fault);
}

void arch_call_svc_handler(void)
{
	unsigned int interrupted = irq_current();
	uintptr_t ecall = CSR_READ(mepc);

	cpu_set_exception(EXCEPTION_SVC);
	SVC_Handler();
	cpu_set_exception(interrupted);
	CSR_WRITE(mepc, ecall + ECALL_SIZE);
}

void arch_reset(void)
{
	reg_run_script(this_board.reset);
}
