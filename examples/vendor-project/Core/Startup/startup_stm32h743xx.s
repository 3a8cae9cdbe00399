	.syntax unified
	.thumb

	.section .isr_vector, "a"
	.word _estack
	.word Reset_Handler
	.rept 13
	.word Default_Handler
	.endr
	.word SysTick_Handler

	.text
	.global Reset_Handler
	.type Reset_Handler, %function
Reset_Handler:
	ldr	sp, =_estack
	bl	SystemInit		/* before .data and .bss are ready, as vendors do */
	ldr	r0, =_sdata
	ldr	r1, =_edata
	ldr	r2, =_sidata
1:	cmp	r0, r1
	itt	lo
	ldrlo	r3, [r2], #4
	strlo	r3, [r0], #4
	blo	1b
	ldr	r0, =_sbss
	ldr	r1, =_ebss
	movs	r3, #0
2:	cmp	r0, r1
	it	lo
	strlo	r3, [r0], #4
	blo	2b
	bl	main
	b	Default_Handler
	.size Reset_Handler, . - Reset_Handler

	.type Default_Handler, %function
Default_Handler:
	cpsid	i
3:	wfi
	b	3b
	.size Default_Handler, . - Default_Handler
