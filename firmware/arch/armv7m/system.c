/* Cortex-M: faults and reset. */
#include <stddef.h>

#include "arch/armv7m/scb.h"
#include "platform/internal.h"
#include "platform/reg.h"

#define XPSR_STACK_REALIGNED (1u << 9)
#define CFSR_STACKING_FAILED (SCB_CFSR_STKERR | SCB_CFSR_MSTKERR)

/* What the core pushes when it takes an exception. */
struct exception_frame {
	uint32_t r0_to_r3[4];
	uint32_t r12, lr, pc, xpsr;
};

static const struct {
	uint32_t cfsr_bits;
	const char *name;
} causes[] = {
	{ CFSR_STACKING_FAILED, "stack overflow or bad stack pointer" },
	{ SCB_CFSR_UNDEFINSTR, "undefined instruction" },
	{ SCB_CFSR_INVSTATE, "branch out of Thumb state" },
	{ SCB_CFSR_IACCVIOL | SCB_CFSR_IBUSERR, "bad instruction fetch" },
	{ SCB_CFSR_DACCVIOL | SCB_CFSR_PRECISERR | SCB_CFSR_IMPRECISERR, "bad data access" },
	{ SCB_CFSR_UNALIGNED, "unaligned access" },
	{ SCB_CFSR_DIVBYZERO, "division by zero" },
};

static const char *name_cause(uint32_t cfsr)
{
	for (size_t i = 0; i < sizeof(causes) / sizeof(causes[0]); i++)
		if (cfsr & causes[i].cfsr_bits)
			return causes[i].name;
	return irq_current() == EXCEPTION_FAULT ? "hard fault" : "unhandled exception";
}

static void read_exception_frame(struct fault *fault, const struct exception_frame *frame)
{
	for (int i = 0; i < 4; i++)
		fault->registers[i] = frame->r0_to_r3[i];
	fault->registers[12] = frame->r12;
	fault->lr = frame->lr;
	fault->pc = frame->pc;
	fault->psr = frame->xpsr;
	if (frame->xpsr & XPSR_STACK_REALIGNED)
		fault->sp += sizeof(uint32_t);
}

/* Called by fault_entry. */
void arch_fault(const struct exception_frame *frame, const uint32_t *r4_to_r11);

void arch_fault(const struct exception_frame *frame, const uint32_t *r4_to_r11)
{
	platform_fault_entered();

	uint32_t cfsr = reg_read32(SCB_CFSR);
	struct fault fault = {
		.cause = name_cause(cfsr),
		.sp = (uintptr_t)(frame + 1),
		.status = cfsr,
	};

	/* Reading an exception frame that could not be pushed would fault again: a lockup. */
	if (!(cfsr & CFSR_STACKING_FAILED))
		read_exception_frame(&fault, frame);
	for (int i = 0; i < 8; i++)
		fault.registers[4 + i] = r4_to_r11[i];
	if (cfsr & SCB_CFSR_BFARVALID)
		fault.address = reg_read32(SCB_BFAR);
	else if (cfsr & SCB_CFSR_MMARVALID)
		fault.address = reg_read32(SCB_MMFAR);
	platform_fault(&fault);
}

void arch_reset(void)
{
	reg_write32(SCB_AIRCR, SCB_AIRCR_VECTKEY | SCB_AIRCR_SYSRESETREQ);
}
