/* AArch64: reset, the vector table and exception entry. The image runs at EL1. */
#include "arch/asm.h"
#include "arch/stacks.h"

#define CURRENTEL_EL2   (2 << 2)
#define HCR_EL2_RW      (1 << 31)
#define CPTR_EL2_RES1   0x33ff		/* with neither FP nor trace trapped */
#define CNTHCTL_EL2_EL1 3		/* EL1 may use the physical counter and timer */
#define TRBIDR_EL1      S3_0_C9_C11_7
#define TRBIDR_P_BIT    4		/* a higher exception level keeps the trace buffer */
#define MPIDR_MT_BIT    24		/* Aff0 numbers threads, and Aff1 cores */
#define MDCR_EL2_E2TB   (3 << 24)	/* EL1 owns the trace buffer */
#define SPSR_EL1H_DAIF  0x3c5
#define SCTLR_EL1_RES1  0x30d00800
#define SCTLR_EL1_A     (1 << 1)
#define SCTLR_EL1_I     (1 << 12)
#define CPACR_EL1_FPEN  (3 << 20)
#define ESR_EC_SHIFT    26
#define ESR_EC_SVC      0x15
#define TLS_HEADER_SIZE 16

/* What C code may change: x0 to x18, x29 and x30, FPSR, and every SIMD register. */
#define SAVED_X_SIZE (22 * 8)
#define SAVED_SIZE   (SAVED_X_SIZE + 32 * 16)

/* Sets sp to this core's part of the stacks that end at `end`. Uses x0 and x1. */
.macro use_stack end, size
#if CONFIG_CORES > 1
	mrs	x0, mpidr_el1
	tbz	x0, #MPIDR_MT_BIT, 9f
	lsr	x0, x0, #8
9:	and	x0, x0, #0xff
	ldr	x1, =\size
	mul	x0, x0, x1
	ldr	x1, =\end
	sub	x1, x1, x0
#else
	ldr	x1, =\end
#endif
	mov	sp, x1
.endm

/* Writes EL2's debug and fine-grained trap registers in full: they reset to unknown values. */
.macro clear_el2_traps
	mov	x0, #0
	mrs	x1, id_aa64dfr0_el1
	sbfx	x2, x1, #8, #4			/* PMUVer */
	cmp	x2, #0
	b.le	2f
	mrs	x0, pmcr_el0
	ubfx	x0, x0, #11, #5			/* HPMN: EL1 gets all of the PMU's counters */
2:	ubfx	x2, x1, #44, #4			/* TraceBuffer */
	cbz	x2, 3f
	mrs	x2, TRBIDR_EL1
	tbnz	x2, #TRBIDR_P_BIT, 3f
	orr	x0, x0, #MDCR_EL2_E2TB
3:	msr	mdcr_el2, x0

	mrs	x1, id_aa64mmfr0_el1
	ubfx	x1, x1, #56, #4			/* FGT */
	cbz	x1, 4f
	msr	S3_4_C3_C1_4, xzr		/* HDFGRTR_EL2 */
	msr	S3_4_C3_C1_5, xzr		/* HDFGWTR_EL2 */
	msr	S3_4_C1_C1_4, xzr		/* HFGRTR_EL2 */
	msr	S3_4_C1_C1_5, xzr		/* HFGWTR_EL2 */
	msr	S3_4_C1_C1_6, xzr		/* HFGITR_EL2 */
4:
.endm

/* `op` is stp or ldp. */
.macro each_x_pair op
	\op	x2, x3, [sp, #16 * 1]
	\op	x4, x5, [sp, #16 * 2]
	\op	x6, x7, [sp, #16 * 3]
	\op	x8, x9, [sp, #16 * 4]
	\op	x10, x11, [sp, #16 * 5]
	\op	x12, x13, [sp, #16 * 6]
	\op	x14, x15, [sp, #16 * 7]
	\op	x16, x17, [sp, #16 * 8]
	\op	x18, x29, [sp, #16 * 9]
.endm

/* `op` is st1 or ld1. Uses x0. */
.macro each_simd_quad op
	add	x0, sp, #SAVED_X_SIZE
	\op	{v0.2d-v3.2d}, [x0], #64
	\op	{v4.2d-v7.2d}, [x0], #64
	\op	{v8.2d-v11.2d}, [x0], #64
	\op	{v12.2d-v15.2d}, [x0], #64
	\op	{v16.2d-v19.2d}, [x0], #64
	\op	{v20.2d-v23.2d}, [x0], #64
	\op	{v24.2d-v27.2d}, [x0], #64
	\op	{v28.2d-v31.2d}, [x0], #64
.endm

.macro call_and_return function
	sub	sp, sp, #SAVED_SIZE
	stp	x0, x1, [sp]
	each_x_pair stp
	mrs	x0, fpsr
	stp	x30, x0, [sp, #16 * 10]
	each_simd_quad st1
	bl	\function
	each_simd_quad ld1
	ldp	x30, x0, [sp, #16 * 10]
	msr	fpsr, x0
	each_x_pair ldp
	ldp	x0, x1, [sp]
	add	sp, sp, #SAVED_SIZE
	eret
.endm

.macro vector target
	.balign	0x80
	b	\target
.endm

	.section .vectors, "ax"

/* First, so that firmware.bin starts at its load address. */
	.global	reset_entry
FUNCTION(reset_entry)
	bl	set_up_core
	bl	mmu_build_map
	bl	mmu_enable
	bl	platform_start
END(reset_entry)

	.balign	0x800
FUNCTION(vectors)
	.rept 4				/* from EL1 on SP_EL0, which is not used */
	vector	fault_entry
	.endr
	vector	sync_entry
	vector	irq_entry
	.rept 10			/* FIQ, SError, and everything from EL0 */
	vector	fault_entry
	.endr
END(vectors)

/* Keeps .tdata non-empty: the linker reserves no room for a thread-local block of only .tbss. */
	.section .tdata.anchor, "awT"
	.balign	TLS_HEADER_SIZE
	.quad	0

	.text

#if CONFIG_CORES > 1
	.global	secondary_entry
FUNCTION(secondary_entry)
	bl	set_up_core
	bl	mmu_enable
	bl	platform_start_secondary
END(secondary_entry)
#endif

FUNCTION(set_up_core)
	msr	daifset, #0xf
	mrs	x0, CurrentEL
	cmp	x0, #CURRENTEL_EL2
	b.ne	1f

	/* A boot loader hands over at EL2: give EL1 the whole core, and go there. */
	mov	x0, #HCR_EL2_RW
	msr	hcr_el2, x0
	mov	x0, #CPTR_EL2_RES1
	msr	cptr_el2, x0
	mov	x0, #CNTHCTL_EL2_EL1
	msr	cnthctl_el2, x0
	msr	cntvoff_el2, xzr
	mrs	x0, mpidr_el1
	msr	vmpidr_el2, x0
	mrs	x0, midr_el1
	msr	vpidr_el2, x0
	clear_el2_traps
	ldr	x0, =SCTLR_EL1_RES1
	msr	sctlr_el1, x0
	mov	x0, #SPSR_EL1H_DAIF
	msr	spsr_el2, x0
	adr	x0, 1f
	msr	elr_el2, x0
	eret

	/* Until the MMU is on, a chip allows no unaligned access. QEMU checks only if A is set. */
1:	ldr	x0, =SCTLR_EL1_RES1 | SCTLR_EL1_I | SCTLR_EL1_A
	msr	sctlr_el1, x0
	mov	x0, #CPACR_EL1_FPEN
	msr	cpacr_el1, x0
	ldr	x0, =vectors
	msr	vbar_el1, x0
	ldr	x0, =__tls_start - TLS_HEADER_SIZE
	msr	tpidr_el0, x0
	msr	tpidr_el1, xzr			/* for irq_current() */
	msr	spsel, #1
	isb
	use_stack __stacks_end, CONFIG_STACK_SIZE
	ret
END(set_up_core)

FUNCTION(irq_entry)
#ifdef CONFIG_TRACE_SAMPLE
	stp	x0, x1, [sp, #-16]!
	ldr	x0, =arch_interrupted		/* a struct fwtrace_interrupted */
	mrs	x1, elr_el1
	str	x1, [x0]
	add	x1, sp, #16
	stp	x1, x30, [x0, #8]
	str	x29, [x0, #24]
	ldp	x0, x1, [sp], #16
#endif
	call_and_return interrupt_root
END(irq_entry)

/* sp may be the cause of a fault, so SP_EL0 and TPIDRRO_EL0 serve as scratch registers. */
	.weak	SVC_Handler
FUNCTION(sync_entry)
	msr	sp_el0, x0
	mrs	x0, esr_el1
	lsr	w0, w0, #ESR_EC_SHIFT
	cmp	w0, #ESR_EC_SVC
	ldr	x0, =SVC_Handler
	ccmp	x0, #0, #4, eq			/* not equal only for an SVC that has a handler */
	mrs	x0, sp_el0
	b.eq	fault_entry
	call_and_return arch_call_svc_handler
END(sync_entry)

/* Builds a struct exception_frame on the fault stack. */
FUNCTION(fault_entry)
	msr	sp_el0, x0
	msr	tpidrro_el0, x1
	mov	x0, sp
	msr	tpidr_el1, x0			/* scratch, until arch_fault() sets it */
	use_stack __fault_stacks_end, FAULT_STACK_SIZE
	sub	sp, sp, #32 * 8
	mrs	x0, sp_el0
	mrs	x1, tpidrro_el0
	stp	x0, x1, [sp]
	each_x_pair stp
	stp	x19, x20, [sp, #19 * 8]
	stp	x21, x22, [sp, #21 * 8]
	stp	x23, x24, [sp, #23 * 8]
	stp	x25, x26, [sp, #25 * 8]
	stp	x27, x28, [sp, #27 * 8]
	stp	x29, x30, [sp, #29 * 8]
	mrs	x0, tpidr_el1
	str	x0, [sp, #31 * 8]
	mov	x0, sp
	bl	arch_fault
END(fault_entry)
