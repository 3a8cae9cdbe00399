/*
 * Shared by the runtime's files. fwtrace.c tracks the open calls on a shadow stack, and works out
 * the caller of each. The configured mode (text, ring or count) stores or sends them.
 */
#pragma once

#include "fwtrace.h"
#include "fwtrace_cpu.h"
#include "fwtrace_frame.h"

#define FWTRACE_BUILD_ID_MAX 24
#define FWTRACE_IDENTITY_MAX \
	(sizeof(" id= hook=0x0123456789abcdef ptr=8 order=big") + 2 * FWTRACE_BUILD_ID_MAX)

#if FWTRACE_RING
#include "fwtrace_ring.h"
#define FWTRACE_TRACED_CORES FWTRACE_CORES
#else
#define FWTRACE_TRACED_CORES 1
#endif

#if FWTRACE_RING && FWTRACE_CORTEX_M && defined(__thumb2__) && defined(__ARM_FEATURE_UNALIGNED) && \
	!defined(__PIC__) && !FWTRACE_PORT_MASKS && FWTRACE_CORES == 1 &&                          \
	(FWTRACE_CLOCK_DWT || FWTRACE_CLOCK_TIMER) && !FWTRACE_CLOCK_COUNTS_DOWN &&                \
	FWTRACE_CLOCK_BITS == 32
#define FWTRACE_ASSEMBLY_HOOKS 1
#else
#define FWTRACE_ASSEMBLY_HOOKS 0
#endif

FWTRACE_BEGIN_C

/* The compiler adds its calls to the hooks too late for LTO to see that they are needed. */
#if defined(__clang__)
#define FWTRACE_KEEP __attribute__((no_instrument_function, used, noinline))
#else
#define FWTRACE_KEEP __attribute__((no_instrument_function, used, noinline, externally_visible))
#endif

/* In a hook: the traced function's stack pointer, plus a constant offset. */
#ifdef __riscv
/* The same value. Clang 14 crashes on the other spelling for RV64. */
#define FWTRACE_SP() ((uintptr_t)__builtin_frame_address(0))
#else
#define FWTRACE_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif
#define FWTRACE_HOOK_RETURN() ((uintptr_t)__builtin_return_address(0))

/* An entry of the shadow stack: a call that has not returned. */
struct fwtrace_call {
	uintptr_t callee;
	uintptr_t site; /* the call site, as the compiler passed it to the hook */
	uintptr_t sp;
	uintptr_t context; /* fwtrace_context(), and FWTRACE_HIDDEN if it was not recorded */
};

#define FWTRACE_HIDDEN 0x80000000u

/* A shadow stack. Entry 0 is a sentinel, with no callee and the highest possible sp. */
typedef struct fwtrace_call fwtrace_shadow_stack[1 + FWTRACE_STACK_DEPTH];

/* A shadow stack's special cases. The hooks' fast path runs only while all of these are 0. */
struct fwtrace_stack_state {
	uint32_t hidden;          /* entries that are FWTRACE_HIDDEN */
	uint32_t overflow;        /* recorded calls that did not fit on the stack */
	uint32_t overflow_hidden; /* unrecorded calls that did not fit, nested inside those */
	uint32_t muted;           /* 1 + the context that is sending the tracer's output, or 0 */
};

struct fwtrace_task {
	const void *handle; /* NULL in a free entry */
	uint32_t number;    /* unlike the entry, not reused until it wraps */
	/* Saved at a task switch. While the task runs, struct fwtrace_core has the live values. */
	struct fwtrace_call *top;
	struct fwtrace_stack_state stack;
	char name[FWTRACE_NAME_MAX + 1];
	fwtrace_shadow_stack calls;
};

struct fwtrace_core;

/* Sees each entry and each return. For an entry, returns whether to record it. */
typedef bool fwtrace_filter_fn(struct fwtrace_core *core, uintptr_t callee, bool entering);

/* One core's state. The assembly hooks rely on the order of the fields up to `end`. */
struct fwtrace_core {
	struct fwtrace_call *top;
#if FWTRACE_RING
	uint8_t *at;         /* where the next event goes */
	uint32_t last_clock; /* the clock at the last event */
	uint32_t calls;      /* recorded since the start, dropped ones included */
#endif
	/* Points to this struct while tracing. A flag could be set by chance in uncleared RAM. */
	struct fwtrace_core *self;
#if FWTRACE_RING
	uint8_t *fast_limit; /* recorder.limit, or NULL to force the hooks' slow path */
	uintptr_t clock_address;
#endif
	struct fwtrace_call *end; /* the last entry of the running task's shadow stack */

	uintptr_t saved_mask; /* the interrupt mask that fwtrace_lock() saved */
#if FWTRACE_RING
	struct fwtrace_recorder recorder;
#endif
	/*
	 * Every start clears the fields from here up to and including the sentinel of
	 * calls_outside_tasks. A retained ring keeps the fields above.
	 */
	fwtrace_filter_fn *filter;
	uint32_t paused;
	uint32_t sending; /* nonzero while any task or handler is sending the tracer's output */
	struct fwtrace_stack_state stack;
#if FWTRACE_RING
	uint32_t header[FWTRACE_WIRE_FIELDS]; /* of the next block */
#if FWTRACE_RING_CONSOLE_LINES
	struct fwtrace_console_line line;
#endif
#endif
#if FWTRACE_TASKS
	const void *handle;        /* of the running task */
	struct fwtrace_task *task; /* NULL at start-up, and for a task that found no entry free */
	uint32_t last_task_number;
#endif
	fwtrace_shadow_stack calls_outside_tasks;

#if FWTRACE_TASKS
	struct fwtrace_task tasks[FWTRACE_TASKS];
#endif
#if FWTRACE_RING
	struct fwtrace_ring ring;
#endif
};

extern struct fwtrace_core fwtrace_cores[FWTRACE_TRACED_CORES];

FWTRACE_INLINE unsigned int fwtrace_core_number(void)
{
#if FWTRACE_CORES > 1
	return fwtrace_port_core();
#else
	return 0;
#endif
}

/* The calling core's state, or NULL if it is not tracing. */
FWTRACE_INLINE struct fwtrace_core *fwtrace_this_core(void)
{
	unsigned int number = fwtrace_core_number();

	if (number >= FWTRACE_TRACED_CORES || fwtrace_cores[number].self != &fwtrace_cores[number])
		return NULL;
	return &fwtrace_cores[number];
}

FWTRACE_INLINE struct fwtrace_call *fwtrace_sentinel(const struct fwtrace_core *core)
{
	return core->end - FWTRACE_STACK_DEPTH;
}

/* How many recorded calls have not returned. */
FWTRACE_INLINE uint32_t fwtrace_depth(const struct fwtrace_core *core)
{
	return (uint32_t)(core->top - fwtrace_sentinel(core)) - core->stack.hidden +
	       core->stack.overflow;
}

/* The hooks ignore the calls that sending makes, and those in an NMI, which cannot be masked. */
FWTRACE_INLINE bool fwtrace_is_ignored(const struct fwtrace_core *core)
{
	uint32_t context = fwtrace_context();

	return core->stack.muted == context + 1 ||
	       (FWTRACE_CORTEX_M && context == FWTRACE_EXCEPTION_NMI);
}

/*
 * Claims the console for the tracer's output, and mutes the calls that sending makes. Returns false
 * if it is claimed already. The core must be locked.
 */
FWTRACE_INLINE bool fwtrace_claim_console(struct fwtrace_core *core)
{
	if (core->sending)
		return false;
	core->sending = core->stack.muted = fwtrace_context() + 1;
	return true;
}

FWTRACE_INLINE void fwtrace_release_console(struct fwtrace_core *core)
{
	core->sending = core->stack.muted = 0;
}

/* The stores are volatile, or the compiler would call memset(). */
FWTRACE_INLINE void fwtrace_clear(void *from, void *to)
{
	for (volatile char *byte = (volatile char *)from; byte != to; byte++)
		*byte = 0;
}

#if FWTRACE_RING

FWTRACE_INLINE struct fwtrace_block *fwtrace_block_at(struct fwtrace_core *core, uint32_t number)
{
	return &core->ring.blocks[number % FWTRACE_BLOCKS];
}

/*
 * Tells the host that the time spent at this task and depth is the tracer's, until the sender field
 * is set back to 0.
 */
FWTRACE_INLINE void fwtrace_set_sender(struct fwtrace_core *core)
{
	uint32_t task = FWTRACE_TASKS ? core->header[FWTRACE_WIRE_FIELD_TASK] : 0;

	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER,
			  FWTRACE_WIRE_SENDER(task, fwtrace_depth(core)));
}

FWTRACE_INLINE bool fwtrace_has_unsent(const struct fwtrace_core *core)
{
	return core->at != core->recorder.idle_at || core->recorder.tail != core->recorder.head;
}

#endif

/* fwtrace_hooks.c */

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

/* fwtrace.c */

void interrupt_root(void);
void fwtrace_enter(uintptr_t callee, uintptr_t site, uintptr_t sp, uintptr_t hook_return);
void fwtrace_leave(uintptr_t callee, uintptr_t sp);
/* Starts tracing with an empty shadow stack, and returns with the core locked. */
void fwtrace_reset_core(struct fwtrace_core *core);

/*
 * A core's state changes only between lock and unlock, with interrupts masked. Returns the calling
 * core. If that is not tracing, returns NULL and locks nothing.
 */
struct fwtrace_core *fwtrace_lock(void);

/* fwtrace_notice.c */

/*
 * Writes the KEY=VALUE words that identify the running image, with a terminator. Returns the end.
 */
char *fwtrace_identify(char *identity);
/* Sends a notice. The caller must have claimed the console, unless tracing has not started. */
void fwtrace_send_notice(const char *kind, const char *words);

/* Sends a notice whose words identify the running image. */
FWTRACE_INLINE void fwtrace_announce(const char *kind)
{
	fwtrace_send_notice(kind, NULL);
}

/* Each mode defines the following: fwtrace_text.c, fwtrace_ring.c or fwtrace_count.c. */

/* Undoes fwtrace_lock(). The mode may first send to the console. */
void fwtrace_unlock(struct fwtrace_core *core);
/* Record an entry or an exit. Each is called before the shadow stack is updated. */
#if FWTRACE_RING
FWTRACE_INLINE void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee,
					 uintptr_t caller, bool interrupt)
{
	fwtrace_append(core, callee, caller,
		       interrupt ? FWTRACE_EVENT_INTERRUPT : FWTRACE_EVENT_ENTER);
	core->calls++;
}

FWTRACE_INLINE void fwtrace_record_leave(struct fwtrace_core *core)
{
	fwtrace_append(core, 0, 0, FWTRACE_EVENT_EXIT);
}
#else
void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee, uintptr_t caller,
			  bool interrupt);
#define fwtrace_record_leave(core) ((void)(core))
/* Empties the mode's tables. */
void fwtrace_reset_mode(void);
/*
 * Sends what the mode's tables hold. The caller has claimed the console and masked interrupts;
 * fwtrace_unmask(state) unmasks them.
 */
void fwtrace_send_pending(uintptr_t state);
#endif

FWTRACE_END_C
