/* RISC-V: reset and trap entry, in machine mode, for RV32 and RV64. */
#include "arch/asm.h"

#if __riscv_xlen == 64
#define WORD  8
#define STORE sd
#define LOAD  ld
#else
#define WORD  4
#define STORE sw
#define LOAD  lw
#endif

#define MCAUSE_ECALL 11
#define FRAME_SIZE   (32 * WORD)

/* `op` is STORE or LOAD. The frame holds each register at its number. */
.macro each_register op, numbers:vararg
	.irp	n, \numbers
	\op	x\n, \n * WORD(sp)
	.endr
.endm

/* What C code may change: ra, t0 to t6 and a0 to a7. */
#define CALLER_SAVED 1, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31
#define CALLEE_SAVED 4, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27

.macro call_and_return function
	addi	sp, sp, -FRAME_SIZE
	each_register STORE, CALLER_SAVED
	call	\function
	each_register LOAD, CALLER_SAVED
	addi	sp, sp, FRAME_SIZE
	mret
.endm

	.section .vectors, "ax"

/* First, so that firmware.bin starts at its load address. */
	.global	reset_entry
FUNCTION(reset_entry)
	csrw	mie, zero
	csrw	mscratch, zero			/* for irq_current() */
	csrr	t0, mhartid
1:	bnez	t0, 1b
	la	t0, trap_entry
	csrw	mtvec, t0
	la	tp, __tls_start
	la	sp, __stacks_end
	call	platform_start
END(reset_entry)

/* Keeps .tdata non-empty: the linker reserves no room for a thread-local block of only .tbss. */
	.section .tdata.anchor, "awT"
	.balign	16
	.quad	0

	.text

/* sp may be the cause of a fault, so gp is the scratch register: the image does not use it. */
	.weak	SVC_Handler
	.balign	4
FUNCTION(trap_entry)
	csrr	gp, mcause
	bltz	gp, 2f
	addi	gp, gp, -MCAUSE_ECALL
	bnez	gp, 1f
	LOAD	gp, svc_handler_address
	bnez	gp, 3f

1:	mv	gp, sp
	la	sp, __fault_stacks_end - FRAME_SIZE
	STORE	gp, 2 * WORD(sp)
	each_register STORE, 0, 3, CALLER_SAVED, CALLEE_SAVED
	mv	a0, sp
	call	arch_fault

2:
#ifdef CONFIG_TRACE_SAMPLE
	la	gp, arch_interrupted		/* a struct fwtrace_interrupted */
	STORE	sp, 1 * WORD(gp)
	STORE	ra, 2 * WORD(gp)
	STORE	s0, 3 * WORD(gp)
	STORE	t0, 4 * WORD(gp)
	csrr	t0, mepc
	STORE	t0, 0(gp)
	LOAD	t0, 4 * WORD(gp)
#endif
	call_and_return interrupt_root
3:	call_and_return arch_call_svc_handler
END(trap_entry)

/* An undefined weak symbol is at 0, too far from the code for a PC-relative address. */
	.section .rodata
	.balign	WORD
svc_handler_address:
	.dc.a	SVC_Handler
