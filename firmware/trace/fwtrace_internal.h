/*
 * Shared by the runtime's files. fwtrace.c tracks the open calls on a shadow stack, and works out
 * the caller of each. The configured mode (text, ring or count) stores or sends them.
 */
#pragma once

#include "fwtrace_state.h"

#if FWTRACE_ITM
#include "fwtrace_itm.h"
#endif

#if FWTRACE_RING && FWTRACE_CORTEX_M && defined(__thumb2__) && defined(__ARM_FEATURE_UNALIGNED) && \
	!defined(__PIC__) && !FWTRACE_PORT_MASKS && FWTRACE_CORES == 1 &&                          \
	(FWTRACE_CLOCK_DWT || FWTRACE_CLOCK_TIMER) && !FWTRACE_CLOCK_COUNTS_DOWN &&                \
	FWTRACE_CLOCK_BITS == 32 && !FWTRACE_RING_PORT_MEMORY
#define FWTRACE_ASSEMBLY_HOOKS 1
#else
#define FWTRACE_ASSEMBLY_HOOKS 0
#endif

FWTRACE_BEGIN_C

/* The compiler adds its calls to the hooks too late for LTO to see that they are needed. */
#if defined(__clang__)
#define FWTRACE_KEEP __attribute__((__no_instrument_function__, __used__, __noinline__))
#else
#define FWTRACE_KEEP \
	__attribute__((__no_instrument_function__, __used__, __noinline__, __externally_visible__))
#endif

/* In a hook: the traced function's stack pointer, plus a constant offset. */
#ifdef __riscv
/* The same value. Clang 14 crashes on the other spelling for RV64. */
#define FWTRACE_SP() ((uintptr_t)__builtin_frame_address(0))
#else
#define FWTRACE_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif
#define FWTRACE_HOOK_RETURN() ((uintptr_t)__builtin_return_address(0))

FWTRACE_INLINE unsigned int fwtrace_core_number(void)
{
#if FWTRACE_CORES > 1
	return fwtrace_port_core();
#else
	return 0;
#endif
}

/* Where the calling core's state is, or NULL if it has no memory for it. */
FWTRACE_INLINE struct fwtrace_core *fwtrace_core_memory(void)
{
	unsigned int number = fwtrace_core_number();

	if (number >= FWTRACE_TRACED_CORES)
		return NULL;
#if FWTRACE_RING && FWTRACE_RING_PORT_MEMORY
	return (struct fwtrace_core *)fwtrace_port_memory();
#else
	return &fwtrace_cores[number];
#endif
}

/* The calling core's state, or NULL if it is not tracing. */
FWTRACE_INLINE struct fwtrace_core *fwtrace_this_core(void)
{
	struct fwtrace_core *core = fwtrace_core_memory();

	return core && core->self == core ? core : NULL;
}

/*
 * A core's state changes only between lock and unlock, with interrupts masked. Returns the calling
 * core. If that is not tracing, returns NULL and locks nothing.
 */
struct fwtrace_core *fwtrace_lock(void);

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

FWTRACE_INLINE uint32_t fwtrace_block_count(const struct fwtrace_core *core)
{
	return FWTRACE_RING_PORT_MEMORY ? core->ring.descriptor[FWTRACE_WIRE_RING_BLOCK_COUNT] :
					  FWTRACE_RING_SIZE / FWTRACE_BLOCK_SIZE;
}

FWTRACE_INLINE struct fwtrace_block *fwtrace_block_at(struct fwtrace_core *core, uint32_t number)
{
	return (struct fwtrace_block *)((uintptr_t)core +
					offsetof(struct fwtrace_core, ring.blocks)) +
	       number % fwtrace_block_count(core);
}

/* Depends on the state's size and address, so an image in which they differ rejects the ring. */
FWTRACE_INLINE uint32_t fwtrace_owner_of(const struct fwtrace_core *core)
{
	return 0x32775446u ^ (uint32_t)sizeof(*core) << 12 ^ fwtrace_block_count(core) << 20 ^
	       (uint32_t)(uintptr_t)core;
}

/* How many calls are open according to the ring's events. */
FWTRACE_INLINE uint32_t fwtrace_stored_depth(const struct fwtrace_core *core)
{
#if FWTRACE_RING_MIN_NS
	return fwtrace_depth(core) - core->threshold.count;
#else
	return fwtrace_depth(core);
#endif
}

/* Tells the host about the threshold, and how many calls it has hidden. */
FWTRACE_INLINE void fwtrace_note_threshold(struct fwtrace_core *core)
{
#if FWTRACE_RING_MIN_NS
	fwtrace_append(core, core->threshold.ns, core->threshold.hidden,
		       FWTRACE_WIRE_NOTE_THRESHOLD);
#else
	(void)core;
#endif
}

/* Tells the host if the hooks are on their slow path, and its cost has not been measured. */
FWTRACE_INLINE void fwtrace_note_unmeasured_hooks(struct fwtrace_core *core)
{
#if !FWTRACE_SLOW_COSTS
	fwtrace_append(core, 0, 0, FWTRACE_WIRE_NOTE_UNMEASURED_HOOKS);
#else
	(void)core;
#endif
}

/* Tells the host that the time at this task and depth is the tracer's, until the field changes. */
FWTRACE_INLINE void fwtrace_set_sender(struct fwtrace_core *core)
{
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, fwtrace_depth(core) + 1);
}

/* An empty function that has the firmware's kind of hooks, for measuring their cost. */
FWTRACE_INLINE fwtrace_empty_fn *fwtrace_empty_function_of(const struct fwtrace_core *core)
{
#if FWTRACE_X86
	if (core->empty_function)
		return core->empty_function;
#endif
	(void)core;
	return fwtrace_empty_function;
}

FWTRACE_INLINE bool fwtrace_has_unsent(const struct fwtrace_core *core)
{
	return core->recorder.has_news || core->recorder.cursor.block != core->recorder.head;
}

/* Whether, since a sender copied the cursor, its unit was sent or its block discarded. */
FWTRACE_INLINE bool fwtrace_cursor_is_stale(const struct fwtrace_core *core, uint32_t number,
					    uint32_t block)
{
	__asm__ volatile("" : : : "memory");
	return core->recorder.cursor.number != number || core->recorder.cursor.block != block;
}

/* Not during a crash dump, which pauses the core, or while events of the past are being stored. */
FWTRACE_INLINE bool fwtrace_may_unmask(const struct fwtrace_core *core)
{
#if FWTRACE_RING_MIN_NS
	if (core->threshold.is_storing)
		return false;
#endif
	return !core->paused && (!FWTRACE_RING_RETAINED || core->self);
}

/* Unmasks interrupts in the middle of the tracer's work. Returns what fwtrace_relock() needs. */
FWTRACE_INLINE fwtrace_ticks fwtrace_suspend_lock(struct fwtrace_core *core)
{
	fwtrace_ticks locked_at = core->recorder.now;

	core->fast_limit = NULL; /* so that any hook meanwhile locks the core */
	fwtrace_unmask(core->saved_mask);
	return locked_at;
}

#endif

/* fwtrace_hooks.c */

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
/* The same, for fwtrace_fentry.c, which knows the traced function's SP. */
void fwtrace_hook_entry(uintptr_t callee, uintptr_t site, uintptr_t sp);
void fwtrace_hook_exit(uintptr_t callee, uintptr_t sp);

/* fwtrace.c */

void interrupt_root(void);
void fwtrace_enter(uintptr_t callee, uintptr_t site, uintptr_t sp, uintptr_t hook_return);
void fwtrace_leave(uintptr_t callee, uintptr_t sp);
/* Starts tracing with an empty shadow stack, and returns with the core locked. */
void fwtrace_reset_core(struct fwtrace_core *core);

/* fwtrace_tasks.c */

struct fwtrace_task *fwtrace_find_task(struct fwtrace_core *core, const void *handle);
/* Returns NULL if no entry is free. */
struct fwtrace_task *fwtrace_new_task(struct fwtrace_core *core, const void *handle,
				      const char *name);

#if FWTRACE_KERNEL

FWTRACE_INLINE uint32_t fwtrace_handler_flag(void)
{
	return fwtrace_context() ? FWTRACE_WIRE_NOTE_IN_HANDLER : 0;
}

/* fwtrace_kernel.c. Takes a locked core. Notes the running task's priority, once in a block. */
void fwtrace_repeat_priority(struct fwtrace_core *core);

/* fwtrace_objects.c */

/* What notes call an object. */
uint32_t fwtrace_object_key(const void *object, enum fwtrace_object_kind kind);
/* The number of the task that holds a mutex, or 0 if that is unknown. */
uint32_t fwtrace_holder_of(struct fwtrace_core *core, uint32_t key);
/* These two do for objects what their namesakes in fwtrace_ring.h do for tasks. */
void fwtrace_store_object_names(struct fwtrace_core *core);
bool fwtrace_send_object_name(struct fwtrace_core *core);

#else
#define fwtrace_repeat_priority(core)    ((void)0)
#define fwtrace_store_object_names(core) ((void)0)
#define fwtrace_send_object_name(core)   false
#endif

/* fwtrace_sample.c and fwtrace_sample_send.c. These take a core that is not locked. */

enum fwtrace_send {
	FWTRACE_SEND_NOTHING,  /* but from now on the firmware does the sending */
	FWTRACE_SEND_IF_READY, /* the whole lines that need no wait */
	FWTRACE_SEND_WAITING,  /* all whole lines, waiting for a console */
	FWTRACE_SEND_FLUSH,
};

#if FWTRACE_SAMPLE
/* Returns true if nothing is left that it would send. */
bool fwtrace_send_samples(enum fwtrace_send how);
void fwtrace_sample_task_switch(const void *handle, const char *name);
void fwtrace_sample_task_deleted(const void *handle);
#else
FWTRACE_OMIT(bool fwtrace_send_samples(enum fwtrace_send how), (void)how; return true)
#define fwtrace_sample_task_switch(handle, name) ((void)0)
#define fwtrace_sample_task_deleted(handle)      ((void)0)
#endif

/* fwtrace_notice.c */

/* Describes the running image. */
void fwtrace_identify(struct fwtrace_identity *identity);
/* These three send notices. The hooks must be muted, or tracing not started. */
void fwtrace_send_notice(const char *kind, const char *words); /* not in ring mode */
/* Sends one of an identity's two lines: the "image" notice, if it needs one, for a NULL `kind`. */
void fwtrace_send_identity(const struct fwtrace_identity *identity, const char *kind);
/* Sends both, for the running image. */
void fwtrace_announce(const char *kind);

/* Sends one line of text through the transport. */
#if FWTRACE_RTT_WRITER
void fwtrace_write(const char *bytes, size_t size);
bool fwtrace_rtt_has_room(size_t size);
bool fwtrace_rtt_wait_for_room(size_t size);
#elif FWTRACE_ITM
#define fwtrace_write fwtrace_itm_write
#else
#define fwtrace_write fwtrace_port_write
#endif

/* Each mode defines the following: fwtrace_text.c, fwtrace_ring.c or fwtrace_count.c. */

/* Undoes fwtrace_lock(). The mode may first send to the console. */
void fwtrace_unlock(struct fwtrace_core *core);
/* The same, at the end of a hook. `hook` is made of these flags. */
#define FWTRACE_HOOK_RECORDED 1
#define FWTRACE_HOOK_ENTRY    2
#define FWTRACE_HOOK_EXIT     4
#if FWTRACE_RING && FWTRACE_SLOW_COSTS
void fwtrace_end_hook(struct fwtrace_core *core, unsigned int hook);
#else
#define fwtrace_end_hook(core, hook) ((void)(hook), fwtrace_unlock(core))
#endif
/* Record an entry or an exit. Each is called before the shadow stack is updated. */
#if FWTRACE_RING
FWTRACE_INLINE void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee,
					 uintptr_t caller, bool interrupt)
{
	uint32_t kind = interrupt ? (uint32_t)FWTRACE_WIRE_NOTE_INTERRUPT : FWTRACE_APPEND_ENTRY;

#if FWTRACE_RING_MIN_NS
	if (fwtrace_defer_entry(core, callee, caller, kind))
		return;
#endif
	fwtrace_append(core, callee, caller, kind);
	core->calls++;
}

FWTRACE_INLINE void fwtrace_record_leave(struct fwtrace_core *core)
{
#if FWTRACE_RING_MIN_NS
	if (fwtrace_hide_call(core))
		return;
#endif
	fwtrace_append(core, 0, 0, FWTRACE_APPEND_EXIT);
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
