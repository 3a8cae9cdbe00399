/* The layout of the runtime's state: each core's, with its shadow stacks, tasks and objects. */
#pragma once

#include "fwtrace.h"
#include "fwtrace_cpu.h"
#include "fwtrace_frame.h"
#include "fwtrace_kernel.h"

/* What the notices say about an image. */
struct fwtrace_identity {
	uint32_t words[FWTRACE_WIRE_IDENTITY_WORDS];
	uint8_t build_id[FWTRACE_WIRE_BUILD_ID_MAX];
};

#define FWTRACE_NOTICE_LINES 2 /* an "image" notice, and the one that it adds to */

#if FWTRACE_RING
#include "fwtrace_ring.h"
#define FWTRACE_TRACED_CORES FWTRACE_CORES
#else
#define FWTRACE_TRACED_CORES 1
#endif

FWTRACE_BEGIN_C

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
	uint32_t sender; /* and the header's sender field */
	char name[FWTRACE_NAME_MAX + 1];
	bool is_name_due; /* the sender is to send it */
#if FWTRACE_KERNEL
	uint8_t state;           /* a FWTRACE_WIRE_REASON() */
	uint32_t priority;       /* its own, as notes have it */
	uint32_t priority_block; /* the last block in which a switch repeated that */
	uint32_t object;         /* the key of what it waits for */
	uintptr_t blocked_at;
#endif
	fwtrace_shadow_stack calls;
};

struct fwtrace_object {
	uint32_t key;    /* the low 32 bits of its address; 0 in a free entry */
	uint16_t holder; /* the number of the task that holds this mutex, or 0 */
	char name[FWTRACE_OBJECT_NAME_MAX + 1];
};

struct fwtrace_core;

/* Sees each entry and each return. For an entry, returns whether to record it. */
typedef bool fwtrace_filter_fn(struct fwtrace_core *core, uintptr_t callee, bool entering);

typedef void fwtrace_empty_fn(void);

/* One core's state. The assembly hooks rely on the order of the fields up to `end`. */
struct fwtrace_core {
	struct fwtrace_call *top;
#if FWTRACE_RING
	uint8_t *at;              /* where the next event goes */
	fwtrace_ticks last_clock; /* the clock at the last event */
	uint32_t calls;           /* recorded since the start, dropped ones included */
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
	uint32_t header[FWTRACE_WIRE_V2_FIELDS]; /* of the next block */
#if FWTRACE_X86
	fwtrace_empty_fn *empty_function; /* once __fentry__ has run, one that calls it */
#endif
#if FWTRACE_SLOW_COSTS
	struct fwtrace_slow_costs slow;
#endif
#if FWTRACE_RING_MIN_NS
	struct fwtrace_threshold threshold;
#endif
#if FWTRACE_RING_TOTALS
	struct fwtrace_totals totals[FWTRACE_RING_TOTALS];
#endif
#if FWTRACE_RING_CONSOLE_LINES
	struct fwtrace_console_line line;
#endif
#endif
#if FWTRACE_TASKS
	const void *handle;        /* of the running task */
	struct fwtrace_task *task; /* NULL at start-up, and for a task that found no entry free */
	uint32_t last_task_number;
	bool are_names_due; /* some task's is_name_due may be set */
#endif
#if FWTRACE_KERNEL
	uint32_t object_names_due; /* the sender is to send the names in so many entries */
	struct fwtrace_object objects[FWTRACE_OBJECTS];
#endif
	fwtrace_shadow_stack calls_outside_tasks;

#if FWTRACE_TASKS
	struct fwtrace_task tasks[FWTRACE_TASKS];
#endif
#if FWTRACE_RING && FWTRACE_RING_MIN_NS
	struct fwtrace_pending_entry pending[FWTRACE_STACK_DEPTH];
#endif
#if FWTRACE_RING
	struct fwtrace_ring ring;
#endif
};

extern struct fwtrace_core fwtrace_cores[FWTRACE_TRACED_CORES];

FWTRACE_END_C
