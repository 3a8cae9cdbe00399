/*
 * The hooks that GCC's -pg -mfentry -minstrument-return=call places on x86, after inlining and
 * dead-code removal: __fentry__ before a function's prologue, and __return__ before each RET and
 * each tail call's jump. The compiler saves nothing around them, so they save every register that
 * may hold an argument or a result. They are weak, since a tree may have its own.
 */
#include "fwtrace_internal.h"

#if FWTRACE && FWTRACE_X86 && defined(__ELF__)

#define CALL_SIZE 5
/* Is never the callee of an entry on the shadow stack. */
#define NO_FUNCTION 1

/* The assembly below passes one argument, in a register. */
#ifdef __x86_64__
#define FROM_ASSEMBLY __attribute__((__visibility__("hidden"), __sysv_abi__))
#else
#define FROM_ASSEMBLY __attribute__((__visibility__("hidden"), __regparm__(1)))
#endif

FWTRACE_BEGIN_C

/* stack[0] is the hook's return address, and stack[1] the traced function's. */
FROM_ASSEMBLY void fwtrace_on_fentry(const uintptr_t *stack);
FROM_ASSEMBLY void fwtrace_on_return(const uintptr_t *stack);

__attribute__((__visibility__("hidden"))) void fwtrace_empty_fentry_function(void);

FROM_ASSEMBLY FWTRACE_KEEP void fwtrace_on_fentry(const uintptr_t *stack)
{
#if FWTRACE_RING
	struct fwtrace_core *core = fwtrace_this_core();

	/* fwtrace_start() measured the cost of the other hooks. Measure again, with these. */
	if (core && !core->empty_function && !core->paused && !fwtrace_is_ignored(core)) {
		core->empty_function = fwtrace_empty_fentry_function;
		fwtrace_set_clock_rate(core->header[FWTRACE_WIRE_FIELD_RATE]);
	}
#endif
	fwtrace_hook_entry(stack[0] - CALL_SIZE, stack[1], (uintptr_t)stack);
}

FROM_ASSEMBLY FWTRACE_KEEP void fwtrace_on_return(const uintptr_t *stack)
{
	const struct fwtrace_core *core = fwtrace_this_core();

	if (!core)
		return;

	/* The hook is not told which function returns, but SP is as it was at that one's entry. */
	const struct fwtrace_call *call = core->top;
	uintptr_t sp = (uintptr_t)stack;

	while (call->sp < sp)
		call--;
	fwtrace_hook_exit(call->sp == sp ? call->callee : NO_FUNCTION, sp);
}

FWTRACE_END_C

/* clang-format off */

#if defined(__AVX512F__)
#define VECTOR_MOVE "vmovups"
#define VECTOR      "%zmm"
#define VECTOR_SIZE "64"
#elif defined(__AVX__)
#define VECTOR_MOVE "vmovups"
#define VECTOR      "%ymm"
#define VECTOR_SIZE "32"
#else
#define VECTOR_MOVE "movups"
#define VECTOR      "%xmm"
#define VECTOR_SIZE "16"
#endif

#ifdef __x86_64__
#define SP "%rsp"
#define BP "%rbp"
#define WORD "8"
#define FIRST_ARGUMENT "%rdi"
#define SCRATCH          "rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11"
#define SCRATCH_REVERSED "r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax"
#define SCRATCH_COUNT    "9"
/* The callers of an ms_abi function expect it to keep 6 to 15. */
#define VECTORS      "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define VECTOR_COUNT "16"
#else
#define SP "%esp"
#define BP "%ebp"
#define WORD "4"
#define FIRST_ARGUMENT "%eax"
#define SCRATCH          "eax, ecx, edx"
#define SCRATCH_REVERSED "edx, ecx, eax"
#define SCRATCH_COUNT    "3"
#define VECTORS      "0, 1, 2, 3, 4, 5, 6, 7"
#define VECTOR_COUNT "8"
#endif

#ifdef __SSE__
#define VECTOR_SLOT "\\n * " VECTOR_SIZE "(" SP ")"
#define KEEPING_VECTORS(code)                                                        \
	"sub $" VECTOR_COUNT " * " VECTOR_SIZE ", " SP "\n"                          \
	".irp n, " VECTORS "\n" VECTOR_MOVE " " VECTOR "\\n, " VECTOR_SLOT "\n.endr\n" \
	code                                                                         \
	".irp n, " VECTORS "\n" VECTOR_MOVE " " VECTOR_SLOT ", " VECTOR "\\n\n.endr\n"
#else
#define KEEPING_VECTORS(code) code
#endif

/*
 * A result on the x87 stack would leave the port too few registers. The stack is empty when the TOP
 * field of the status word is 0, which it nearly always is.
 */
#ifdef _SOFT_FLOAT
#define CALL_KEEPING_X87(function) CALL(function)
#else
#define CALL_KEEPING_X87(function)   \
	"fnstsw %ax\n"               \
	"test $0x3800, %ax\n"        \
	"jnz 1f\n"                   \
	CALL(function)               \
	"jmp 2f\n"                   \
	"1: sub $112, " SP "\n"      \
	"fnsave (" SP ")\n"          \
	CALL(function)               \
	"frstor (" SP ")\n"          \
	"add $112, " SP "\n"         \
	"2:\n"
#endif

#define CALL(function) "lea " WORD "(" BP "), " FIRST_ARGUMENT "\n call " function "\n"

#define HOOK(name, call)                                        \
	".pushsection .text." name ", \"ax\", @progbits\n"      \
	".weak " name "\n"                                      \
	".type " name ", @function\n"                           \
	name ":\n"                                              \
	"push " BP "\n"                                         \
	"mov " SP ", " BP "\n"                                  \
	".irp r, " SCRATCH "\n push %\\r\n.endr\n"              \
	"and $-16, " SP "\n"                                    \
	KEEPING_VECTORS(call)                                   \
	"lea -" SCRATCH_COUNT " * " WORD "(" BP "), " SP "\n"   \
	".irp r, " SCRATCH_REVERSED "\n pop %\\r\n.endr\n"      \
	"pop " BP "\n"                                          \
	"ret\n"                                                 \
	".size " name ", . - " name "\n"                        \
	".popsection\n"

__asm__(HOOK("__fentry__", CALL("fwtrace_on_fentry")));
__asm__(HOOK("__return__", CALL_KEEPING_X87("fwtrace_on_return")));

#if FWTRACE_RING
__asm__(".pushsection .text.fwtrace_empty_fentry_function, \"ax\", @progbits\n"
	".globl fwtrace_empty_fentry_function\n"
	".hidden fwtrace_empty_fentry_function\n"
	"fwtrace_empty_fentry_function:\n"
	"call __fentry__\n"
	"call __return__\n"
	"ret\n"
	".popsection\n");
#endif

/* clang-format on */

#endif
