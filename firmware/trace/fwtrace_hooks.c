/*
 * The hooks that the compiler calls at each entry and return. In ring mode they record an ordinary
 * call or return themselves: the fast path. All else goes to fwtrace.c: the slow path.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING
#include "fwtrace_clock.h"
#endif

#if FWTRACE_ASSEMBLY_HOOKS

/*
 * The C hooks below, in assembly for Cortex-M3 and up. They load the core's state with one LDM,
 * which no compiler does, and which saves a third of the cost.
 */

#define NAKED  __attribute__((__naked__)) FWTRACE_KEEP
#define UNUSED __attribute__((__unused__))

typedef char assert_layout_matches_assembly[offsetof(struct fwtrace_core, end) == 28 ? 1 : -1];

/* clang-format off */
/* These keep the previous mask in LR. R3 is free. */
#if FWTRACE_BASEPRI
#define MASK   "mrs lr, basepri\n mov r3, %[priority]\n msr basepri_max, r3\n isb\n"
#define UNMASK "msr basepri, lr\n"
#else
#define MASK   "mrs lr, primask\n cpsid i\n"
#define UNMASK "msr primask, lr\n"
#endif

NAKED void __cyg_profile_func_enter(UNUSED void *function, UNUSED void *call_site)
{
	__asm__ volatile(
		"push	{r4-r11, lr}\n"
		"ldr	ip, 4f\n"
		"add	r2, sp, #36\n"
		MASK
		"ldm	ip, {r4-r11}\n"		/* top, at, last, calls, self, fast_limit, clock, end */
		"cmp	r8, ip\n"
		"bne	3f\n"
		"cmp	r5, r9\n"
		"bhs	3f\n"
		"cmp	r4, r11\n"
		"beq	3f\n"
		"ldr	r10, [r10]\n"
		"sub	r6, r10, r6\n"
		"cmp	r6, %[enter]\n"
		"bhs	3f\n"
		"ldmia	r4!, {r3, r8, r9, r11}\n"	/* the top's callee, site, sp, context */
		"cmp	r1, r8\n"
		"beq	2f\n"
	"1:	cmp	r2, r9\n"
		"bhs	3f\n"
		"mrs	r3, ipsr\n"
		"cmp	r3, r11\n"
		"bne	3f\n"
		"orr	r6, r6, %[enter]\n"
		"strh	r6, [r5], #2\n"
		"str	r0, [r5], #4\n"
		"str	r1, [r5], #4\n"
		"stm	r4, {r0-r3}\n"
		"add	r11, r7, #1\n"
		"stm	ip, {r4, r5, r10, r11}\n"
		UNMASK
		"pop	{r4-r11, pc}\n"
	"2:	cmp	r0, r3\n"		/* from the top's call site: recursion, or inlined? */
		"beq	1b\n"
	"3:"	UNMASK
		"pop	{r4-r11, lr}\n"
		"mov	r3, lr\n"
		"b	%c[slow]\n"
		".balign 4\n"
	"4:	.word	%c[core]\n"
		: : [enter] "i"(FWTRACE_WIRE_EVENT_ENTRY), [slow] "i"(fwtrace_enter),
		    [core] "i"(fwtrace_cores), [priority] "i"(FWTRACE_BASEPRI));
}

NAKED void __cyg_profile_func_exit(UNUSED void *function, UNUSED void *call_site)
{
	__asm__ volatile(
		"push	{r4-r7, lr}\n"
		"ldr	ip, 2f\n"
		MASK
		"ldm	ip, {r1-r7}\n"		/* top, at, last, calls, self, fast_limit, clock */
		"cmp	r5, ip\n"
		"bne	1f\n"
		"cmp	r2, r6\n"
		"bhs	1f\n"
		"ldr	r7, [r7]\n"
		"subs	r3, r7, r3\n"
		"cmp	r3, %[enter]\n"
		"bhs	1f\n"
		"ldr	r4, [r1], #-16\n"
		"cmp	r4, r0\n"
		"bne	1f\n"
		"strh	r3, [r2], #2\n"
		"stm	ip, {r1, r2, r7}\n"
		UNMASK
		"pop	{r4-r7, pc}\n"
	"1:"	UNMASK
		"pop	{r4-r7, lr}\n"
		"mov	r1, sp\n"
		"b	%c[slow]\n"
		".balign 4\n"
	"2:	.word	%c[core]\n"
		: : [enter] "i"(FWTRACE_WIRE_EVENT_ENTRY), [slow] "i"(fwtrace_leave),
		    [core] "i"(fwtrace_cores), [priority] "i"(FWTRACE_BASEPRI));
}
/* clang-format on */

#elif FWTRACE_RING

/*
 * Locks the core for the slow path, with the interrupt mask and the clock that the hook has already
 * read, so that all the time since then counts as the tracer's. If the call is to be ignored,
 * unmasks interrupts and returns false.
 */
FWTRACE_INLINE bool lock_for_slow_path(struct fwtrace_core *core, uintptr_t saved_mask,
				       fwtrace_ticks now)
{
	if (fwtrace_is_ignored(core)) {
		fwtrace_unmask(saved_mask);
		return false;
	}
	core->saved_mask = saved_mask;
	core->recorder.now = now;
	return true;
}

FWTRACE_INLINE void hook_entry(uintptr_t callee, uintptr_t site, uintptr_t sp,
			       uintptr_t hook_return)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (!core)
		return;

	uintptr_t context = fwtrace_context(), saved_mask = fwtrace_mask();
	struct fwtrace_call *top = core->top;
	fwtrace_ticks now = fwtrace_clock(core), ticks = now - core->last_clock;

	if ((uintptr_t)core->at >= (uintptr_t)core->fast_limit || top == core->end ||
	    ticks > FWTRACE_WIRE_TICKS_MAX || (site == top->site && callee != top->callee) ||
	    sp >= top->sp || context != top->context) {
		if (lock_for_slow_path(core, saved_mask, now))
			fwtrace_enter(callee, site, sp, hook_return);
		return;
	}
	core->at = fwtrace_store_event(core->at, FWTRACE_WIRE_EVENT_ENTRY | (uint32_t)ticks, callee,
				       site);
	core->last_clock = now;
	core->calls++;
	core->top = ++top;
	top->callee = callee;
	top->site = site;
	top->sp = sp;
	top->context = context;
	fwtrace_unmask(saved_mask);
}

FWTRACE_INLINE void hook_exit(uintptr_t callee, uintptr_t sp)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (!core)
		return;

	uintptr_t saved_mask = fwtrace_mask();
	fwtrace_ticks now = fwtrace_clock(core), ticks = now - core->last_clock;

	if ((uintptr_t)core->at >= (uintptr_t)core->fast_limit || ticks > FWTRACE_WIRE_TICKS_MAX ||
	    callee != core->top->callee) {
		if (lock_for_slow_path(core, saved_mask, now))
			fwtrace_leave(callee, sp);
		return;
	}
	fwtrace_event_at(core->at)->head = (uint16_t)(FWTRACE_WIRE_EVENT_EXIT | ticks);
	core->at += FWTRACE_HEAD_SIZE;
	core->last_clock = now;
	core->top--;
	fwtrace_unmask(saved_mask);
}

#else
#define hook_entry fwtrace_enter
#define hook_exit  fwtrace_leave
#endif

#if FWTRACE && !FWTRACE_ASSEMBLY_HOOKS

FWTRACE_KEEP void __cyg_profile_func_enter(void *function, void *call_site)
{
	hook_entry((uintptr_t)function, (uintptr_t)call_site, FWTRACE_SP(), FWTRACE_HOOK_RETURN());
}

FWTRACE_KEEP void __cyg_profile_func_exit(void *function, void *call_site)
{
	(void)call_site;
	hook_exit((uintptr_t)function, FWTRACE_SP());
}

#if FWTRACE_X86
FWTRACE_SKIP void fwtrace_hook_entry(uintptr_t callee, uintptr_t site, uintptr_t sp)
{
	hook_entry(callee, site, sp, callee);
}

FWTRACE_SKIP void fwtrace_hook_exit(uintptr_t callee, uintptr_t sp)
{
	hook_exit(callee, sp);
}
#endif

#endif
