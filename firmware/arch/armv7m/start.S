/* Cortex-M: the vector table, reset and fault entry. */
#include "arch/asm.h"
#include "arch/armv7m/scb.h"

	.syntax unified
	.thumb

	.section .vectors, "a"
	.type vectors, %object
vectors:
	.word __stacks_end
	.word reset_entry
	.word NMI_Handler
	.rept 8				/* the four faults, and reserved entries */
	.word fault_entry
	.endr
	.word SVC_Handler
	.word fault_entry		/* DebugMonitor */
	.word fault_entry
	.word PendSV_Handler
	.word SysTick_Handler
#if defined(CONFIG_TRACE_SAMPLE) && !defined(CONFIG_SAMPLE_TIMER_SHARED)
	.rept CONFIG_SAMPLE_TIMER_IRQ
	.word interrupt_root
	.endr
	.word sample_timer_handler
	.rept CONFIG_IRQ_COUNT - CONFIG_SAMPLE_TIMER_IRQ - 1
#else
	.rept CONFIG_IRQ_COUNT
#endif
	.word interrupt_root
	.endr
END(vectors)

	.text

/* Sets the stack and the vector table itself, since a debugger or a loader may jump here. */
	.global	reset_entry
FUNCTION(reset_entry)
	cpsid	i
#ifdef CONFIG_BOARD_PREPARES_RAM
	bl	board_prepare_ram
#endif
	ldr	r0, =__stacks_end
	mov	sp, r0
	ldr	r0, =SCB_VTOR
	ldr	r1, =vectors
	str	r1, [r0]
	bl	platform_start
END(reset_entry)

/* Moves to the fault stack, because an overflow of the main one may be the cause. */
FUNCTION(fault_entry)
	cpsid	i
	tst	lr, #4			/* EXC_RETURN says which stack has the exception frame */
	ite	eq
	mrseq	r0, msp
	mrsne	r0, psp
	ldr	r1, =__fault_stacks_end
	mov	sp, r1
	push	{r4-r11}
	mov	r1, sp
	bl	arch_fault
END(fault_entry)

/* Defaults for the handlers that an application may define. */
.macro default_handler name, target
	.weak	\name
	.type	\name, %function
\name:
	b.w	\target
END(\name)
.endm

	default_handler NMI_Handler, fault_entry
	default_handler SVC_Handler, fault_entry
	default_handler PendSV_Handler, fault_entry
.Ldefault_systick_handler:
#ifdef CONFIG_SAMPLE_TIMER_SHARED
	default_handler SysTick_Handler, sample_timer_handler
#else
	default_handler SysTick_Handler, interrupt_root
#endif

	.section .rodata.arch_default_systick_handler, "a"
	.balign	4
	.global	arch_default_systick_handler
arch_default_systick_handler:
	.word	.Ldefault_systick_handler + 1	/* with the Thumb bit */
