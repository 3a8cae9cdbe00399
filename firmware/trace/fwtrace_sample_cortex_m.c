/* The sampler on a Cortex-M: finds the interrupted code's registers in the exception frame. */
#include "fwtrace_sampler.h"

#if FWTRACE_SAMPLE && FWTRACE_CORTEX_M

/* Armv7-M Architecture Reference Manual, B1.5.7 and B1.5.8; the last three are Armv8-M's. */
#define EXC_RETURN_PROCESS_STACK (1u << 2)
#define EXC_RETURN_NO_FP         (1u << 4)
#define EXC_RETURN_SECURE_TAKEN  (1u << 0)
#define EXC_RETURN_NO_CALLEE     (1u << 5)
#define EXC_RETURN_SECURE_STACK  (1u << 6)

#define FRAME_FP_SIZE     72
#define FRAME_CALLEE_SIZE 40
#define XPSR_EXCEPTION    0x1ffu
#define XPSR_REALIGNED    (1u << 9)

FWTRACE_SKIP bool fwtrace_read_exception_frame(const struct fwtrace_handler_entry *entry,
					       struct fwtrace_interrupted *at)
{
	uint32_t exc_return = entry->exc_return, psp;

	if (__ARM_ARCH >= 8 &&
	    !(exc_return & EXC_RETURN_SECURE_TAKEN) != !(exc_return & EXC_RETURN_SECURE_STACK))
		return false;
	__asm__ volatile("mrs %0, psp" : "=r"(psp));

	uintptr_t sp = exc_return & EXC_RETURN_PROCESS_STACK ? psp : entry->msp;

	if (__ARM_ARCH >= 8 && !(exc_return & EXC_RETURN_NO_CALLEE))
		sp += FRAME_CALLEE_SIZE;

	const struct fwtrace_exception_frame *frame = (const struct fwtrace_exception_frame *)sp;

	at->pc = frame->pc;
	at->sp = (uintptr_t)(frame + 1) + (exc_return & EXC_RETURN_NO_FP ? 0 : FRAME_FP_SIZE) +
		 (frame->xpsr & XPSR_REALIGNED ? 4 : 0);
	at->lr = frame->lr;
	at->fp = entry->r7;
	at->extra = entry->r11;
	at->exception = frame->xpsr & XPSR_EXCEPTION;
	at->process_sp = at->exception ? psp : 0;
	return true;
}

FWTRACE_KEEP void fwtrace_call_timer(const struct fwtrace_handler_entry *entry,
				     fwtrace_timer_fn *function)
{
	struct fwtrace_interrupted at;

	function(fwtrace_read_exception_frame(entry, &at) ? &at : NULL);
}

#endif
