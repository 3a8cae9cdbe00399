/* Armv7-A: faults, reset and the second core. */
#include <string.h>

#include "arch/armv7a/vectors.h"
#include "platform/board.h"
#include "platform/internal.h"

#define PSR_T (1u << 5)

#define CP15_READ(crn, crm, op2)                                                             \
	({                                                                                   \
		uint32_t value;                                                              \
		__asm__ volatile("mrc p15, 0, %0, " #crn ", " #crm ", " #op2 : "=r"(value)); \
		value;                                                                       \
	})
#define DFSR CP15_READ(c5, c0, 0)
#define IFSR CP15_READ(c5, c0, 1)
#define DFAR CP15_READ(c6, c0, 0)
#define IFAR CP15_READ(c6, c0, 2)

_Static_assert(CONFIG_CORES <= 2, "fault_entry chooses between two stacks");

struct exception_frame {
	uint32_t registers[FAULT_REGISTERS];
	uint32_t sp, lr;
	uint32_t exception_lr;
};

/* The offsets say how far the exception's lr lies past the instruction that caused it. */
static const struct {
	const char *name;
	uint8_t arm_offset, thumb_offset;
} causes[] = {
	[VECTOR_UNDEFINED] = { "undefined instruction", 4, 2 },
	[VECTOR_SVC] = { "unhandled exception", 4, 2 },
	[VECTOR_PREFETCH_ABORT] = { "bad instruction fetch", 4, 4 },
	[VECTOR_DATA_ABORT] = { "bad data access", 8, 8 },
	[VECTOR_FIQ] = { "unhandled exception", 4, 4 },
};

/* Shared with start.S. */
void arch_fault(const struct exception_frame *frame, unsigned int vector, uint32_t spsr);
void arch_call_svc_handler(irq_handler_fn *handler);
void secondary_entry(void);

void arch_fault(const struct exception_frame *frame, unsigned int vector, uint32_t spsr)
{
	platform_fault_entered();

	struct fault fault = {
		.cause = causes[vector].name,
		.pc = frame->exception_lr -
		      (spsr & PSR_T ? causes[vector].thumb_offset : causes[vector].arm_offset),
		.lr = frame->lr,
		.sp = frame->sp,
		.psr = spsr,
	};

	memcpy(fault.registers, frame->registers, sizeof(fault.registers));
	if (vector == VECTOR_DATA_ABORT) {
		fault.status = DFSR;
		fault.address = DFAR;
	} else if (vector == VECTOR_PREFETCH_ABORT) {
		fault.status = IFSR;
		fault.address = IFAR;
	}
	cpu_set_exception(EXCEPTION_FAULT);
	platform_fault(&fault);
}

void arch_call_svc_handler(irq_handler_fn *handler)
{
	unsigned int interrupted = irq_current();

	cpu_set_exception(EXCEPTION_SVC);
	handler();
	cpu_set_exception(interrupted);
}

void arch_reset(void)
{
	reg_run_script(this_board.reset);
}

#if CONFIG_CORES > 1
bool arch_release_core(MAYBE_UNUSED unsigned int number)
{
	reg_write32(this_board.core_mailbox, (uintptr_t)secondary_entry);
	cpu_barrier();
	__asm__ volatile("sev");
	return true;
}
#endif
