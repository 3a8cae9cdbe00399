#include "arch/asm.h"

	.text
#ifdef CONFIG_ARCH_ARMV8A

	.global	rare_branches
FUNCTION(rare_branches)
	mov	x0, #2
	tbz	x0, #1, .
	tbnz	x0, #1, 1f
	nop
1:	cbz	x0, .
	b	2f			/* taken, to the next instruction */
2:	adr	x1, 3f
	br	x1
3:	isb
	dmb	sy
	yield
	wfe
	ret
END(rare_branches)

	.global	sysreg_stubs
FUNCTION(sysreg_stubs)
	.set	name, 0x8000
	.rept	0x4800
	.inst	0xd5200000 | name << 5, 0xd65f03c0, 0xd5000000 | name << 5, 0xd65f03c0
	.set	name, name + 1
	.endr
END(sysreg_stubs)

#else

	.syntax unified
	.thumb
	.type	thumb_branches, %function
thumb_branches:
	push	{r4, lr}
	movs	r0, #0
	itete	ne			/* fails first and in the middle */
	movne	r1, #1
	moveq.w	r1, #2
	movne.w	r1, #3
	moveq	r1, #1
	itttt	ne			/* fails throughout, and ends in a branch */
	movne.w	r1, #4
	movne.w	r1, #5
	movne	r1, #6
	popne	{r4, pc}
	it	eq
	bleq	4f
	cbnz	r0, 1f
	cbz	r0, 1f
	nop
1:	tbh	[pc, r1, lsl #1]
	.hword	0, 2
	adr	r2, 2f
	mov	pc, r2
	.balign	4
2:	isb
	dmb
	yield
	wfe
	pop	{r4, lr}
	push	{lr}
	ldr	pc, [sp], #4
4:	it	eq
	bxeq	lr

#ifdef CONFIG_ARCH_ARMV7A
	.arm
	.global	rare_branches
FUNCTION(rare_branches)
	push	{r4, lr}
	blx	thumb_branches
	movs	r0, #0
	popne	{r4, pc}
	bxne	lr
	blne	.
	addeq	pc, pc, r0
	nop
	mov	lr, pc
	ldr	pc, =1f
	str	pc, [sp, #-8]		/* reads the PC, and is no branch */
	cmp	pc, r0
	ldmia	sp!, {r4, pc}
1:	mov	pc, lr
#else
	.global	rare_branches
FUNCTION(rare_branches)
	b	thumb_branches
#endif
END(rare_branches)

#endif
