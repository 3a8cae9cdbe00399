/* Armv7-A: the vector table, reset and exception entry. main() runs in System mode. */
#include "arch/armv7a/vectors.h"
#include "arch/asm.h"
#include "arch/stacks.h"

#define MODE_IRQ 0x12
#define MODE_SVC 0x13
#define MODE_SYS 0x1f

#define SCTLR_M  (1 << 0)
#define SCTLR_A  (1 << 1)
#define SCTLR_C  (1 << 2)
#define SCTLR_V  (1 << 13)
#define SCTLR_TE (1 << 30)

	.syntax unified
	.arm

/* Sets sp to this core's part of the stacks that end at `end`. Uses r0 and r1. */
.macro use_stack end, size
	ldr	sp, =\end
#if CONFIG_CORES > 1
	mrc	p15, 0, r0, c0, c0, 5		/* MPIDR */
	and	r0, r0, #0xff
	ldr	r1, =\size
	mls	sp, r0, r1, sp
#endif
.endm

	.section .vectors, "ax"
FUNCTION(vectors)
	b	reset_entry
	b	undefined_entry
	b	svc_entry
	b	prefetch_abort_entry
	b	data_abort_entry
	b	.
	b	irq_entry
	b	fiq_entry
END(vectors)

	.text

	.global	reset_entry
FUNCTION(reset_entry)
	bl	set_up_core
	bl	platform_start
END(reset_entry)

#if CONFIG_CORES > 1
	.global	secondary_entry
FUNCTION(secondary_entry)
	bl	set_up_core
	bl	platform_start_secondary
END(secondary_entry)
#endif

FUNCTION(set_up_core)
	mov	r2, lr				/* each mode has its own lr */
	cpsid	if, #MODE_IRQ
	use_stack __handler_stacks_end, 2 * HANDLER_STACK_SIZE
	cps	#MODE_SVC
	use_stack __handler_stacks_end - HANDLER_STACK_SIZE, 2 * HANDLER_STACK_SIZE
	cps	#MODE_SYS
	use_stack __stacks_end, CONFIG_STACK_SIZE

	mrc	p15, 0, r0, c1, c0, 0		/* SCTLR */
	ldr	r1, =SCTLR_M | SCTLR_C | SCTLR_V | SCTLR_TE
	bic	r0, r0, r1
	/* With the MMU off a chip allows no unaligned access. QEMU checks only if this bit is set. */
	orr	r0, r0, #SCTLR_A
	mcr	p15, 0, r0, c1, c0, 0
	ldr	r0, =vectors
	mcr	p15, 0, r0, c12, c0, 0		/* VBAR */
	mov	r0, #0
	mcr	p15, 0, r0, c13, c0, 4		/* TPIDRPRW, for irq_current() */
	isb
	bx	r2
END(set_up_core)

FUNCTION(irq_entry)
	sub	lr, lr, #4
	push	{r0-r3, r12, lr}
#ifdef CONFIG_TRACE_SAMPLE
	ldr	r0, =arch_interrupted		/* a struct fwtrace_interrupted */
	str	lr, [r0], #4
	stm	r0, {sp, lr}^			/* System mode's */
	str	r7, [r0, #8]
	str	r11, [r0, #12]
#endif
	bl	interrupt_root
	clrex
	ldm	sp!, {r0-r3, r12, pc}^
END(irq_entry)

	.weak	SVC_Handler
FUNCTION(svc_entry)
	push	{r0-r3, r12, lr}
	ldr	r0, =SVC_Handler
	cmp	r0, #0
	beq	1f
	bl	arch_call_svc_handler
	ldm	sp!, {r0-r3, r12, pc}^
1:	pop	{r0-r3, r12, lr}
	b	unhandled_svc_entry
END(svc_entry)

/* Builds a struct exception_frame on the fault stack, without touching a register first. */
.macro fault_entry name, vector
FUNCTION(\name)
#if CONFIG_CORES > 1
	mrc	p15, 0, sp, c0, c0, 5		/* MPIDR; there are at most two cores */
	tst	sp, #1
	ldrne	sp, =__fault_stacks_end - FAULT_STACK_SIZE
	ldreq	sp, =__fault_stacks_end
#else
	ldr	sp, =__fault_stacks_end
#endif
	sub	sp, sp, #16 * 4
	stm	sp, {r0-r14}^			/* with System mode's sp and lr */
	str	lr, [sp, #15 * 4]
	mov	r0, sp
	mov	r1, #\vector
	mrs	r2, spsr
	bl	arch_fault
END(\name)
.endm

	fault_entry undefined_entry, VECTOR_UNDEFINED
	fault_entry unhandled_svc_entry, VECTOR_SVC
	fault_entry prefetch_abort_entry, VECTOR_PREFETCH_ABORT
	fault_entry data_abort_entry, VECTOR_DATA_ABORT
	fault_entry fiq_entry, VECTOR_FIQ
