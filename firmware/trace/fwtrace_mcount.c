/*
 * The hook that GCC's -pg calls on Arm, AArch64 and RISC-V. It is placed after inlining and
 * dead-code removal, but there is none for returns, so it serves the text and count modes only.
 * The hook is weak, since a tree may have its own.
 */
#include "fwtrace_internal.h"

#if (FWTRACE_TEXT || FWTRACE_COUNT) && \
	(defined(__arm__) || defined(__aarch64__) || defined(__riscv))

FWTRACE_BEGIN_C

/*
 * `callee` is the hook's return address, just after the function's prologue. Nothing is pushed on
 * the shadow stack: no return would pop it, and no call that is logged has been inlined.
 */
void fwtrace_enter_only(uintptr_t callee, uintptr_t caller);

FWTRACE_KEEP void fwtrace_enter_only(uintptr_t callee, uintptr_t caller)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (!core || fwtrace_is_ignored(core) || !fwtrace_lock())
		return;
	if (FWTRACE_CORTEX_M && caller >= FWTRACE_EXC_RETURN_MIN)
		caller = (uintptr_t)interrupt_root + 4;
	if ((!core->filter || core->filter(core, callee, true)) && !core->paused)
		fwtrace_record_enter(core, callee, caller, false);
	fwtrace_unlock(core);
}

#ifdef __arm__

#ifdef __ARM_PCS_VFP
#define CALL_KEEPING_FLOATS "vpush {d0-d7}\n bl fwtrace_enter_only\n vpop {d0-d7}\n"
#else
#define CALL_KEEPING_FLOATS "bl fwtrace_enter_only\n"
#endif

void __gnu_mcount_nc(void);

/*
 * The traced function has pushed its LR, which the hook must pop, and its arguments are still in
 * their registers. These instructions exist in every instruction set, Cortex-M0's included.
 */
/* clang-format off */
__attribute__((__weak__, __naked__)) FWTRACE_KEEP void __gnu_mcount_nc(void)
{
	__asm__ volatile(
		"push	{r0-r3, lr}\n"
		"mov	r0, lr\n"
		"ldr	r1, [sp, #20]\n"
		CALL_KEEPING_FLOATS
		"ldr	r0, [sp, #20]\n"
		"mov	lr, r0\n"
		"ldr	r0, [sp, #16]\n"
		"mov	ip, r0\n"
		"pop	{r0-r3}\n"
		"add	sp, sp, #8\n"
		"bx	ip\n");
}
/* clang-format on */

#else

void _mcount(void *call_site);

__attribute__((__weak__)) FWTRACE_KEEP void _mcount(void *call_site)
{
	fwtrace_enter_only(FWTRACE_HOOK_RETURN(), (uintptr_t)call_site);
}

#endif

FWTRACE_END_C

#endif
