/* Handlers for a Cortex-M's faults and for a watchdog's warning, which end in a crash dump. */
#include "fwtrace_internal.h"
#include "fwtrace_sample.h"

#if FWTRACE_FAULT_HANDLER

#if !FWTRACE_CORTEX_M
#error "CONFIG_TRACE_FAULT_HANDLER is for Cortex-M"
#endif

/* Armv7-M Architecture Reference Manual, B1.5.7 and B3.2. Baseline CPUs have only the first. */
#define REGISTER(address)     (*(volatile uint32_t *)(address))
#define SCB_AIRCR             0xe000ed0c
#define SCB_AIRCR_SYSRESETREQ 0x05fa0004
#define SCB_CFSR              0xe000ed28
#define CFSR_BAD_FETCH        (1u << 0 | 1u << 8)
#define CFSR_BAD_ACCESS       (1u << 1 | 1u << 9 | 1u << 10)
#define CFSR_BAD_STACK        (1u << 3 | 1u << 4 | 1u << 11 | 1u << 12 | 1u << 20)
#define CFSR_MMARVALID        (1u << 7)
#define CFSR_BFARVALID        (1u << 15)
#define CFSR_UNDEFINSTR       (1u << 16)
#define CFSR_INVSTATE         (1u << 17)
#define CFSR_UNALIGNED        (1u << 24)
#define CFSR_DIVBYZERO        (1u << 25)
#define SCB_MMFAR             0xe000ed34
#define SCB_BFAR              0xe000ed38
#define XPSR_REALIGNED        (1u << 9)
#define EXC_RETURN_NO_FP      (1u << 4)
#define FP_FRAME_SIZE         72
#define EXCEPTION_HARD_FAULT  3

#define IS_MAINLINE (__ARM_ARCH_ISA_THUMB == 2)

/* r4 to r11. With them the host can prove where a call through a bad pointer came from. */
#define SAVED_REGISTERS (FWTRACE_SAMPLE ? 8 : 0)

/* Enough for a flush, even at -O0, and for a console driver. */
#define STACK_SIZE (1280 + 12 * SAVED_REGISTERS)

/* The handlers have a stack of their own, because an overflow may be the cause. */
static uint64_t fault_stack[STACK_SIZE / 8];

FWTRACE_INLINE const char *reason_of(uint32_t cfsr)
{
	static const struct {
		uint32_t bits;
		const char *reason;
	} reasons[] = {
		{ CFSR_BAD_STACK, "stack overflow or bad stack pointer" },
		{ CFSR_UNDEFINSTR, "undefined instruction" },
		{ CFSR_INVSTATE, "branch out of Thumb state" },
		{ CFSR_BAD_FETCH, "bad instruction fetch" },
		{ CFSR_BAD_ACCESS, "bad data access" },
		{ CFSR_UNALIGNED, "unaligned access" },
		{ CFSR_DIVBYZERO, "division by zero" },
	};

	for (size_t i = 0; i < sizeof(reasons) / sizeof(*reasons); i++)
		if (cfsr & reasons[i].bits)
			return reasons[i].reason;
	return fwtrace_context() == EXCEPTION_HARD_FAULT ? "hard fault" : "unhandled exception";
}

__attribute__((__weak__)) FWTRACE_SKIP void fwtrace_port_after_fault(void)
{
	if (FWTRACE_RING && FWTRACE_RING_RETAINED) {
		__asm__ volatile("dsb" : : : "memory");
		REGISTER(SCB_AIRCR) = SCB_AIRCR_SYSRESETREQ;
	}
}

FWTRACE_INLINE struct fwtrace_register *add(struct fwtrace_register *at, const char *name,
					    uintptr_t value)
{
	at->name = name;
	at->value = value;
	return at + 1;
}

/* Adds r4 to r11 at `end`. `frame` is NULL if it cannot be read. */
FWTRACE_INLINE void send_stack(const char *reason, const struct fwtrace_register *registers,
			       struct fwtrace_register *end,
			       const struct fwtrace_exception_frame *frame, uint32_t exc_return,
			       const uint32_t *r4_to_r11)
{
#if FWTRACE_SAMPLE
	static const char names[SAVED_REGISTERS][4] = { "r4", "r5", "r6",  "r7",
							"r8", "r9", "r10", "r11" };
	const struct fwtrace_handler_entry entry = { exc_return, (uintptr_t)frame,
						     r4_to_r11[11 - 4], r4_to_r11[7 - 4] };
	struct fwtrace_interrupted at;

	for (size_t i = 0; i < SAVED_REGISTERS; i++)
		end = add(end, names[i], r4_to_r11[i]);
	if (!frame || !fwtrace_read_exception_frame(&entry, &at))
		fwtrace_clear(&at, &at + 1);
	fwtrace_sample_crash(reason, registers, (size_t)(end - registers), &at);
#else
	(void)reason, (void)registers, (void)end, (void)frame, (void)exc_return, (void)r4_to_r11;
#endif
}

__attribute__((__noreturn__)) FWTRACE_SKIP static void
dump_and_halt(const struct fwtrace_exception_frame *frame, uint32_t exc_return, bool is_watchdog,
	      const uint32_t *r4_to_r11)
{
	fwtrace_fault_entered();

	uint32_t cfsr = IS_MAINLINE && !is_watchdog ? REGISTER(SCB_CFSR) : 0;
	uintptr_t sp = (uintptr_t)(frame + 1) + (exc_return & EXC_RETURN_NO_FP ? 0 : FP_FRAME_SIZE);
	struct fwtrace_register registers[11 + SAVED_REGISTERS], *end = registers;

	/* Reading an exception frame that could not be pushed would fault again: a lockup. */
	if (!(cfsr & CFSR_BAD_STACK)) {
		end = add(add(add(end, "pc", frame->pc), "lr", frame->lr), "psr", frame->xpsr);
		end = add(add(end, "r0", frame->r0), "r1", frame->r1);
		end = add(add(add(end, "r2", frame->r2), "r3", frame->r3), "r12", frame->r12);
		sp += frame->xpsr & XPSR_REALIGNED ? 4 : 0;
	}
	end = add(end, "sp", sp);
	if (cfsr)
		end = add(end, "cfsr", cfsr);
	if (cfsr & (CFSR_BFARVALID | CFSR_MMARVALID))
		end = add(end, "address", REGISTER(cfsr & CFSR_BFARVALID ? SCB_BFAR : SCB_MMFAR));

	const char *reason = is_watchdog ? "watchdog" : reason_of(cfsr);

	fwtrace_crash(reason, registers, (size_t)(end - registers));
	send_stack(reason, registers, end, cfsr & CFSR_BAD_STACK ? NULL : frame, exc_return,
		   r4_to_r11);
	if (!(FWTRACE_RING && FWTRACE_RING_RETAINED))
		fwtrace_flush();
	fwtrace_port_after_fault();
	for (;;)
		;
}

/* clang-format off */
#if __ARM_ARCH >= 8 && IS_MAINLINE
#define CLEAR_STACK_LIMIT "movs r3, #0\n msr msplim, r3\n"
#else
#define CLEAR_STACK_LIMIT ""
#endif

#if FWTRACE_SAMPLE
#define PUSH_R4_TO_R11							\
	"sub sp, #32\n mov r3, sp\n stmia r3!, {r4-r7}\n"		\
	"mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"		\
	"stmia r3!, {r4-r7}\n mov r3, sp\n"
#else
#define PUSH_R4_TO_R11 ""
#endif

/* In instructions that a Cortex-M0 has. Bit 2 of EXC_RETURN says which stack has the frame. */
#define HANDLER(name, is_watchdog)						\
	__attribute__((__naked__)) FWTRACE_KEEP void name(void)			\
	{									\
		__asm__ volatile(".syntax unified\n"				\
				 "cpsid	i\n"					\
				 "mov	r1, lr\n"				\
				 "mrs	r0, msp\n"				\
				 "lsls	r2, r1, #29\n"				\
				 "bpl	1f\n"					\
				 "mrs	r0, psp\n"				\
			"1:	 movs	r2, #" #is_watchdog "\n"		\
				 CLEAR_STACK_LIMIT				\
				 "ldr	r3, 2f\n"				\
				 "mov	sp, r3\n"				\
				 PUSH_R4_TO_R11					\
				 "bl	%c[dump]\n"				\
				 ".balign 4\n"					\
			"2:	 .word	%c[stack] + %c[size]\n"			\
				 : : [dump] "i"(dump_and_halt), [stack] "i"(fault_stack), [size] "i"(STACK_SIZE)); \
	}

HANDLER(HardFault_Handler, 0)
HANDLER(fwtrace_watchdog_handler, 1)
/* clang-format on */

#endif
