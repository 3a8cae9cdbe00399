/* The two steps that ST's own start-up code takes before it uses the AXI SRAM. */
#include "arch/asm.h"

#define PWR_CSR1           0x58024804
#define PWR_CSR1_ACTVOSRDY (1 << 13)
#define PWR_CR3            0x5802480c
#define PWR_CR3_LDOEN      (1 << 1)
#define DBGMCU_IDCODE      0x5c001000
#define REVISION_0X2000    0x20000000	/* of IDCODE, whose upper half is the revision */
#define AXI_TARG7_FN_MOD   0x51008108

	.syntax unified
	.thumb
	.text

	.global	board_prepare_ram
FUNCTION(board_prepare_ram)
	/* RAM may not be written until the supply has been chosen and is ready. */
	ldr	r0, =PWR_CR3
	ldr	r1, [r0]
	orr	r1, r1, #PWR_CR3_LDOEN
	str	r1, [r0]
	ldr	r0, =PWR_CSR1
1:	ldr	r1, [r0]
	tst	r1, #PWR_CSR1_ACTVOSRDY
	beq	1b

	/* Earlier revisions can corrupt reads of the AXI SRAM, unless they make one at a time. */
	ldr	r0, =DBGMCU_IDCODE
	ldr	r1, [r0]
	cmp	r1, #REVISION_0X2000
	bhs	2f
	ldr	r0, =AXI_TARG7_FN_MOD
	movs	r1, #1
	str	r1, [r0]
2:	bx	lr
END(board_prepare_ram)
