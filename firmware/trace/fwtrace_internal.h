/*
 * Shared by the runtime's files. fwtrace.c follows the calls on a shadow stack and decides who
 * made each; the configured mode stores or sends them.
 */
#pragma once

#include "fwtrace.h"
#include "fwtrace_cpu.h"
#include "fwtrace_frame.h"

#if FWTRACE_RING
#include "fwtrace_ring.h"
#define FWTRACE_TRACED_CORES CONFIG_TRACE_CORES
#else
#define FWTRACE_TRACED_CORES 1
#endif

FWTRACE_BEGIN_C

/* The compiler adds its calls to the hooks too late for LTO to see that they are needed. */
#if defined(__clang__)
#define FWTRACE_KEEP __attribute__((no_instrument_function, used, noinline))
#else
#define FWTRACE_KEEP __attribute__((no_instrument_function, used, noinline, externally_visible))
#endif

/* In a hook: the traced function's stack pointer, give or take a constant. */
#define FWTRACE_SP()          ((uintptr_t)__builtin_dwarf_cfa())
#define FWTRACE_HOOK_RETURN() ((uintptr_t)__builtin_return_address(0))

/* A call that has not returned. */
struct fwtrace_call {
	uintptr_t callee;
	uintptr_t site; /* as the compiler gave it */
	uintptr_t sp;
	uintptr_t context; /* fwtrace_context(), and FWTRACE_HIDDEN if it was not recorded */
};

#define FWTRACE_HIDDEN 0x80000000u

struct fwtrace_stack {
	struct fwtrace_call *top;
	uint32_t hidden;        /* how many of the calls are FWTRACE_HIDDEN */
	uint32_t excess;        /* recorded calls above the top, for which there was no room */
	uint32_t excess_hidden; /* and unrecorded ones above those */
	uint32_t muted;         /* 1 + the context that is inside the console, or 0 */
	struct fwtrace_call calls[1 + CONFIG_TRACE_STACK_DEPTH]; /* the first is a sentinel */
#if CONFIG_TRACE_TASKS
	const void *task;
	char name[FWTRACE_NAME_MAX];
#endif
};

struct fwtrace_core;

/* Sees each entry and each return. For an entry, returns whether to record it. */
typedef bool fwtrace_filter_fn(struct fwtrace_core *core, uintptr_t callee, bool entering);

struct fwtrace_core {
	/* Points here once started. Unlike a flag, it is not fooled by RAM that is yet to be
	 * cleared. */
	struct fwtrace_core *self;
#if FWTRACE_RING
	struct fwtrace_recorder recorder;
#endif
#if CONFIG_TRACE_TASKS
	struct fwtrace_stack *stack;
#endif
	fwtrace_filter_fn *filter;
	uint32_t paused;
	uint32_t sending; /* the console is ours, in whichever task or handler */
	/* With tasks, the first is for start-up and for those that find no other free. */
	struct fwtrace_stack stacks[1 + CONFIG_TRACE_TASKS];
#if FWTRACE_RING
	struct fwtrace_ring ring;
#endif
};

extern struct fwtrace_core fwtrace_cores[FWTRACE_TRACED_CORES];

FWTRACE_INLINE unsigned int fwtrace_core_number(void)
{
#if CONFIG_TRACE_CORES > 1
	return fwtrace_port_core();
#else
	return 0;
#endif
}

/* The calling core's state, or NULL if it is not tracing. */
FWTRACE_INLINE struct fwtrace_core *fwtrace_core(void)
{
	unsigned int number = fwtrace_core_number();

	if (number >= FWTRACE_TRACED_CORES || fwtrace_cores[number].self != &fwtrace_cores[number])
		return NULL;
	return &fwtrace_cores[number];
}

FWTRACE_INLINE struct fwtrace_stack *fwtrace_stack(struct fwtrace_core *core)
{
#if CONFIG_TRACE_TASKS
	return core->stack;
#else
	return core->stacks;
#endif
}

/* How many recorded calls have not returned. */
FWTRACE_INLINE uint32_t fwtrace_recorded_depth(const struct fwtrace_stack *stack)
{
	return (uint32_t)(stack->top - stack->calls) - stack->hidden + stack->excess;
}

/* Takes the console if it is free, and keeps its calls out of the trace. Interrupts are masked. */
FWTRACE_INLINE bool fwtrace_claim_console(struct fwtrace_core *core)
{
	if (core->sending)
		return false;
	core->sending = fwtrace_stack(core)->muted = fwtrace_context() + 1;
	return true;
}

FWTRACE_INLINE void fwtrace_release_console(struct fwtrace_core *core)
{
	core->sending = fwtrace_stack(core)->muted = 0;
}

/* fwtrace.c */

void __cyg_profile_func_enter(void *callee, void *site);
void __cyg_profile_func_exit(void *callee, void *site);
void interrupt_root(void);

void fwtrace_enter(uintptr_t callee, uintptr_t site, uintptr_t sp, uintptr_t hook_return);
void fwtrace_leave(uintptr_t callee, uintptr_t sp);
void fwtrace_reset_stack(struct fwtrace_stack *stack);
/* Makes the state that of a core that has traced nothing. Leaves a ring's content alone. */
void fwtrace_reset_core(struct fwtrace_core *core);

/* fwtrace_notice.c */

#define FWTRACE_BUILD_ID_MAX 24
#define FWTRACE_IDENTITY_MAX \
	(sizeof(" id= hook=0x ptr=8 order=big") + 2 * FWTRACE_BUILD_ID_MAX + 16)

/* Writes the words that identify the running image, as a string. */
void fwtrace_identify(char *identity);
/* Sends a notice. The caller holds the console. */
void fwtrace_send_notice(const char *kind, const char *words);

/*
 * The mode. The tracer's state changes only between lock and unlock, with interrupts masked.
 * Unlocking is when a mode may go to the console.
 */
uintptr_t fwtrace_lock(struct fwtrace_core *core);
void fwtrace_unlock(struct fwtrace_core *core, uintptr_t state);
/* Each is called before the shadow stack changes. */
void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee, uintptr_t caller,
			  bool interrupt);
#if FWTRACE_RING
void fwtrace_record_leave(struct fwtrace_core *core);
#else
#define fwtrace_record_leave(core) ((void)(core))
/* Empties the mode's tables. */
void fwtrace_reset_mode(void);
#endif

FWTRACE_END_C
