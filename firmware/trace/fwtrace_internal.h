/*
 * Shared by the runtime's files. fwtrace.c follows the calls on a shadow stack and decides who
 * made each; the configured mode stores or sends them.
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
#define FWTRACE_TRACED_CORES CONFIG_TRACE_CORES
#else
#define FWTRACE_TRACED_CORES 1
#endif

#if FWTRACE_RING && FWTRACE_CORTEX_M && defined(__thumb2__) && defined(__ARM_FEATURE_UNALIGNED) && \
	!defined(__PIC__) && !CONFIG_TRACE_PORT_MASKS && CONFIG_TRACE_CORES == 1 &&                \
	(CONFIG_TRACE_CLOCK_DWT || CONFIG_TRACE_CLOCK_TIMER) && !CONFIG_TRACE_CLOCK_COUNTS_DOWN && \
	CONFIG_TRACE_CLOCK_BITS == 32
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

/* The first call is a sentinel. */
typedef struct fwtrace_call fwtrace_calls[1 + CONFIG_TRACE_STACK_DEPTH];

/* What a shadow stack holds besides plain, recorded calls. Most of the time, all are 0. */
struct fwtrace_unusual {
	uint32_t hidden;        /* how many of its calls are FWTRACE_HIDDEN */
	uint32_t excess;        /* recorded calls above its top, for which there was no room */
	uint32_t excess_hidden; /* and unrecorded ones above those */
	uint32_t muted;         /* 1 + the context that is inside the console, or 0 */
};

struct fwtrace_task {
	const void *handle; /* NULL in a free entry */
	uint32_t number;    /* never reused, unlike the entry */
	/* The core has these two while the task runs. */
	struct fwtrace_call *top;
	struct fwtrace_unusual unusual;
	char name[FWTRACE_NAME_MAX + 1];
	fwtrace_calls calls;
};

struct fwtrace_core;

/* Sees each entry and each return. For an entry, returns whether to record it. */
typedef bool fwtrace_filter_fn(struct fwtrace_core *core, uintptr_t callee, bool entering);

/* The order up to `end` is that in which fwtrace_hooks.c loads them. */
struct fwtrace_core {
	struct fwtrace_call *top;
#if FWTRACE_RING
	uint8_t *at;    /* where the next event goes */
	uint32_t last;  /* the clock at the last event */
	uint32_t calls; /* recorded since the start, dropped ones included */
#endif
	/* Points here once started. Unlike a flag, it is not fooled by RAM yet to be cleared. */
	struct fwtrace_core *self;
#if FWTRACE_RING
	uint8_t *fast_limit; /* the block's limit, or NULL while each event needs a closer look */
	uintptr_t clock_address;
#endif
	struct fwtrace_call *end; /* the last place on the running task's shadow stack */

	uintptr_t interrupts; /* as they were at fwtrace_lock() */
#if FWTRACE_RING
	struct fwtrace_recorder recorder;
#endif
	/* A start clears everything from here to the sentinel, whatever becomes of the ring. */
	fwtrace_filter_fn *filter;
	uint32_t paused;
	uint32_t sending; /* the console is ours, in whichever task or handler */
	struct fwtrace_unusual unusual;
#if FWTRACE_RING
	uint32_t header[FWTRACE_WIRE_FIELDS]; /* of the next block */
#if CONFIG_TRACE_RING_CONSOLE_LINES
	struct fwtrace_line line;
#endif
#endif
#if CONFIG_TRACE_TASKS
	const void *handle;        /* of the running task */
	struct fwtrace_task *task; /* NULL at start-up, and for a task that found no entry free */
	uint32_t last_task_number;
#endif
	fwtrace_calls calls_outside_tasks;

#if CONFIG_TRACE_TASKS
	struct fwtrace_task tasks[CONFIG_TRACE_TASKS];
#endif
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
FWTRACE_INLINE struct fwtrace_core *fwtrace_this_core(void)
{
	unsigned int number = fwtrace_core_number();

	if (number >= FWTRACE_TRACED_CORES || fwtrace_cores[number].self != &fwtrace_cores[number])
		return NULL;
	return &fwtrace_cores[number];
}

FWTRACE_INLINE struct fwtrace_call *fwtrace_sentinel(const struct fwtrace_core *core)
{
	return core->end - CONFIG_TRACE_STACK_DEPTH;
}

/* How many recorded calls have not returned. */
FWTRACE_INLINE uint32_t fwtrace_depth(const struct fwtrace_core *core)
{
	return (uint32_t)(core->top - fwtrace_sentinel(core)) - core->unusual.hidden +
	       core->unusual.excess;
}

/* The hooks ignore our own use of the console, and an NMI, which no lock keeps out. */
FWTRACE_INLINE bool fwtrace_is_ignored(const struct fwtrace_core *core)
{
	uint32_t context = fwtrace_context();

	return core->unusual.muted == context + 1 ||
	       (FWTRACE_CORTEX_M && context == FWTRACE_EXCEPTION_NMI);
}

/* Takes the console if it is free, and keeps its calls out of the trace. The core is locked. */
FWTRACE_INLINE bool fwtrace_claim_console(struct fwtrace_core *core)
{
	if (core->sending)
		return false;
	core->sending = core->unusual.muted = fwtrace_context() + 1;
	return true;
}

FWTRACE_INLINE void fwtrace_release_console(struct fwtrace_core *core)
{
	core->sending = core->unusual.muted = 0;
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

/* From here until the sender is set to 0, the time at this depth of this task is the tracer's. */
FWTRACE_INLINE void fwtrace_set_sender(struct fwtrace_core *core)
{
	uint32_t task = CONFIG_TRACE_TASKS ? core->header[FWTRACE_WIRE_FIELD_TASK] : 0;

	fwtrace_set(core, FWTRACE_WIRE_FIELD_SENDER,
		    FWTRACE_WIRE_SENDER(task, fwtrace_depth(core)));
}

FWTRACE_INLINE bool fwtrace_has_news(const struct fwtrace_core *core)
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
 * The state changes only between lock and unlock, with interrupts masked. Locking returns the
 * calling core, or NULL, and then nothing is locked, if it is not tracing.
 */
struct fwtrace_core *fwtrace_lock(void);

/* fwtrace_notice.c */

/* Writes the words that identify the running image, as a string. Returns its end. */
char *fwtrace_identify(char *identity);
/* The caller holds the console, or tracing has not started. */
void fwtrace_send_notice(const char *kind, const char *words);

/* The same, with the identity of the running image for its words. */
FWTRACE_INLINE void fwtrace_announce(const char *kind)
{
	fwtrace_send_notice(kind, NULL);
}

/* The mode: fwtrace_text.c, fwtrace_ring.c or fwtrace_count.c. */

/* This is when a mode may go to the console. */
void fwtrace_unlock(struct fwtrace_core *core);
/* Each is called before the shadow stack changes. */
#if FWTRACE_RING
FWTRACE_INLINE void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee,
					 uintptr_t caller, bool interrupt)
{
	fwtrace_append(core, callee, caller, interrupt ? FWTRACE_INTERRUPT : FWTRACE_ENTER);
	core->calls++;
}

FWTRACE_INLINE void fwtrace_record_leave(struct fwtrace_core *core)
{
	fwtrace_append(core, 0, 0, FWTRACE_EXIT);
}
#else
void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee, uintptr_t caller,
			  bool interrupt);
#define fwtrace_record_leave(core) ((void)(core))
/* Empties the mode's tables. */
void fwtrace_reset_mode(void);
/* Sends them. The console is claimed, and interrupts are masked as `state` undoes. */
void fwtrace_send_pending(uintptr_t state);
#endif

FWTRACE_END_C
