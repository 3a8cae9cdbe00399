/*
 * The ring in RAM. It is a queue of blocks. Each starts with a header that holds the program's
 * state, so the oldest block can be dropped whole. docs/formats/blocks.md gives the layout, which
 * the host reads too, and docs/internals/ring.md the reasons.
 */
#pragma once

#include "fwtrace.h"

#if FWTRACE_RING_SIZE < 1024
#error "CONFIG_TRACE_RING_SIZE must be at least 1024"
#elif FWTRACE_RING_SIZE < 2048
#define FWTRACE_BLOCK_SIZE 256
#elif FWTRACE_RING_SIZE < 8192 || FWTRACE_RTT
#define FWTRACE_BLOCK_SIZE 512
#else
#define FWTRACE_BLOCK_SIZE 1024
#endif

#define FWTRACE_BLOCKS_MIN 4

#if FWTRACE_RING_SMALL && (FWTRACE_RING_RETAINED || FWTRACE_RING_PORT_MEMORY)
#error "CONFIG_TRACE_RING_SMALL works with neither RING_RETAINED nor RING_PORT_MEMORY"
#endif

#if FWTRACE_RING_TOTALS && (!FWTRACE_RING_MIN_NS || FWTRACE_RING_FLIGHT_RECORDER)
#error "CONFIG_TRACE_RING_TOTALS needs RING_MIN_NS, and does not work with RING_FLIGHT_RECORDER"
#elif FWTRACE_RING_TOTALS & (FWTRACE_RING_TOTALS - 1) || FWTRACE_RING_TOTALS > 65536
#error "CONFIG_TRACE_RING_TOTALS must be a power of two, up to 65536"
#endif

/* Whether the hooks' slow path allows for its own cost. A threshold puts every call on it. */
#define FWTRACE_SLOW_COSTS (!FWTRACE_RING_SMALL || FWTRACE_RING_MIN_NS)

/* How many boots' events the ring can hold. */
#define FWTRACE_BOOTS (FWTRACE_RING_RETAINED ? 4 : 1)

#if FWTRACE_CLOCK_BITS == 64
typedef uint64_t fwtrace_ticks;
#else
typedef uint32_t fwtrace_ticks;
#endif

/* An exit, and the tracer's time, are only the head. An entry ends after b. */
struct __attribute__((__packed__, __aligned__(2), __may_alias__)) fwtrace_event {
	uint16_t head; /* a FWTRACE_WIRE_EVENT_ type, plus the ticks since the previous event */
	uintptr_t a, b;
	uint16_t kind;
};

#define FWTRACE_HEAD_SIZE  2
#define FWTRACE_ENTRY_SIZE offsetof(struct fwtrace_event, kind)
#define FWTRACE_NOTE_SIZE  sizeof(struct fwtrace_event)

/* For fwtrace_append(), beside the kinds of note. */
#define FWTRACE_APPEND_ENTRY 0x10000u
#define FWTRACE_APPEND_EXIT  0x20000u

struct fwtrace_block {
	uint32_t number; /* in the queue, from 0 */
	uint16_t size;   /* of its events; 0 while it is open */
	uint16_t boot;
	uint32_t lines; /* lines of console text that were printed before its events */
	uint32_t header[FWTRACE_WIRE_V2_FIELDS];
	uint8_t events[FWTRACE_BLOCK_SIZE - FWTRACE_WIRE_BLOCK_HEADER_SIZE];
};

/* How far the ring has been sent. A sender works on a copy, and stores it after each unit. */
struct fwtrace_cursor {
	uint32_t number; /* of the next unit; only its low 16 bits are sent */
	uint32_t block;  /* the oldest that is not wholly sent */
	bool is_loaded;  /* that block's header has been read, and `offset` is valid */
	uint8_t loss;    /* FWTRACE_WIRE_LOSS_OVERWRITTEN if blocks before it were discarded */
	uint8_t flags;   /* the FWTRACE_WIRE_LINE_ flags that the next line must have */
#if !FWTRACE_RTT
	uint32_t offset; /* of the next event in the block */
	uint32_t lines;  /* lines of console text whose notes have been sent */
	uint32_t fields[FWTRACE_WIRE_V2_FIELDS]; /* the state after the last event sent */
#endif
};

struct fwtrace_recorder {
	fwtrace_ticks now; /* the clock at fwtrace_lock() */
	/* Ticks spent with the core locked, and how many of them the ring's events account for. */
	fwtrace_ticks tracer_ticks, stored_tracer_ticks;
	/* The open block is full once `at` gets here; NULL if no block is open. */
	uint8_t *limit;
	uint32_t head;     /* the open block. Those from cursor.block up to it are closed */
	uint32_t send_end; /* no unit holds events of both this block and the one before */
	bool has_news;     /* the open block holds more than the notes that sending made */
	bool overwrite;    /* when the ring is full, discard the oldest block, not new events */
	bool must_send;    /* the ring is nearly full, and the hooks are to send it */
	bool store_only;
	uint8_t notices_due; /* how many lines of the image's notice are still to be sent */
	uint8_t name_turn;   /* counts the names that were begun; see fwtrace_named_note() */
#if FWTRACE_CLOCK_SYSTICK || FWTRACE_CLOCK_BITS < 32
	uint32_t extended; /* the clock, widened to 32 bits */
#endif
#if FWTRACE_CLOCK_SYSTICK
	uint32_t latest; /* its latest reading */
#endif
#if FWTRACE_RING_RETAINED
	uint16_t boot, announced_boot;
	bool start_due; /* the notice that is due is a start notice */
	bool mid_flush; /* the last unit did not end a flush */
#endif
#if FWTRACE_RING_CONSOLE_LINES
	/* Lines of console text printed so far, including those whose notes were dropped. */
	uint32_t lines;
#endif
	struct fwtrace_cursor cursor;
};

/* The line of console text that is being printed. */
struct fwtrace_console_line {
	uint32_t hash;
	uint8_t length;
	bool in_escape;
	/* It starts with '~', as a CoreSight dump's lines do, so it is not text to the host. */
	bool has_wire_prefix;
};

/* An entry that is not stored yet, because its call may turn out to be too short. */
struct fwtrace_pending_entry {
	uintptr_t callee, caller;
	fwtrace_ticks time, tracer_ticks;
	uint32_t kind;
};

struct fwtrace_threshold {
	uint32_t ns, hidden; /* the host reads these two from a memory dump */
	fwtrace_ticks ticks;
	uint32_t count; /* of pending entries, which are those of the innermost recorded calls */
	bool is_storing;
};

/*
 * A slow hook times itself only while it has the core locked. These are the rest of its cost, in
 * ticks times FWTRACE_WIRE_COST_SCALE: `enter` before an entry, and `exit` before an exit.
 */
struct fwtrace_slow_costs {
	int32_t enter, exit;
	int32_t owed; /* to the tracer's time; negative if the host subtracts too much */
	/* While they are measured: when the hooks of two calls ran, less the tracer's time. */
	uint32_t stamps[4], stamp_count;
};

/* One function's short calls. Times are in ticks times FWTRACE_WIRE_COST_SCALE. */
struct fwtrace_totals {
	uintptr_t callee; /* 0 in a free entry */
	uint32_t uses, calls;
	int32_t total;
	int32_t self; /* less the time of the short calls that it made, from long calls too */
};

struct fwtrace_ring {
	uint32_t descriptor[FWTRACE_WIRE_RING_WORDS];
	struct fwtrace_identity identities[FWTRACE_BOOTS];
#if FWTRACE_RING_RETAINED
	uint32_t owner;
#endif
	/* In memory that the port gives, as many follow as fit. */
	struct fwtrace_block blocks[FWTRACE_RING_PORT_MEMORY ?
					    FWTRACE_BLOCKS_MIN :
					    FWTRACE_RING_SIZE / FWTRACE_BLOCK_SIZE];
};

/* Where a block counts as full. Below this there is room for an event and two notes before it. */
FWTRACE_INLINE uint8_t *fwtrace_block_limit(const struct fwtrace_block *block)
{
	return (uint8_t *)((uintptr_t)(block + 1) - 3 * FWTRACE_NOTE_SIZE);
}

/* The stores are volatile, or the compiler would call memcpy(). `size` is a multiple of 4. */
FWTRACE_INLINE void fwtrace_copy_words(void *to, const void *from, size_t size)
{
	typedef uint32_t __attribute__((__may_alias__)) word;
	volatile word *out = (volatile word *)to;
	const word *in = (const word *)from, *end = in + size / 4;

	do
		*out++ = *in++;
	while (in != end);
}

FWTRACE_INLINE struct fwtrace_event *fwtrace_event_at(const uint8_t *at)
{
	return (struct fwtrace_event *)(uintptr_t)at;
}

/* Stores an entry at `at`, and returns the address after it. */
FWTRACE_INLINE uint8_t *fwtrace_store_event(uint8_t *at, uint32_t head, uintptr_t a, uintptr_t b)
{
	struct fwtrace_event *event = fwtrace_event_at(at);

	event->head = (uint16_t)head;
	event->a = a;
	event->b = b;
	return at + FWTRACE_ENTRY_SIZE;
}

/* Moves the sign to bit 0, so that a small value of either sign is a small number. */
FWTRACE_INLINE uintptr_t fwtrace_fold_sign(long value)
{
	return (uintptr_t)value << 1 ^ (value < 0 ? __UINTPTR_MAX__ : 0);
}

FWTRACE_INLINE void fwtrace_discard_oldest(struct fwtrace_recorder *recorder)
{
	recorder->cursor.block++;
	recorder->cursor.is_loaded = false;
	recorder->cursor.loss = FWTRACE_WIRE_LOSS_OVERWRITTEN;
}

FWTRACE_BEGIN_C

struct fwtrace_core;

/*
 * fwtrace_notes.c. These record a note of any kind on the calling core, if it is tracing, and do
 * their own locking. The host gets c and d as the note's operands, and the name's length as a.
 */
void fwtrace_note(uint32_t kind, uintptr_t a, uintptr_t b);
void fwtrace_note4(uint32_t kind, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
void fwtrace_note_name(uint32_t kind, const char *name, uintptr_t b);

/* These take a locked core, and leave it locked. */

/* fwtrace_ring.c. `kind` is a note's, FWTRACE_APPEND_ENTRY or FWTRACE_APPEND_EXIT. */
void fwtrace_append(struct fwtrace_core *core, uintptr_t a, uintptr_t b, uint32_t kind);
void fwtrace_set_field(struct fwtrace_core *core, enum fwtrace_wire_field field, uint32_t value);
void fwtrace_close_block(struct fwtrace_core *core);
/* Lets interrupts in, and changes blocks if the open one is full. */
void fwtrace_make_room(struct fwtrace_core *core);
/* Lets waiting interrupts in. The core's state must be consistent, as it is at an unlock. */
#if FWTRACE_RING_SMALL
#define fwtrace_allow_interrupts(core) ((void)(core))
#else
void fwtrace_allow_interrupts(struct fwtrace_core *core);
#endif

/* Ends fwtrace_suspend_lock(). If no one locked the core meanwhile, that time is the tracer's. */
void fwtrace_relock(struct fwtrace_core *core, fwtrace_ticks locked_at);

/* fwtrace_start.c */
void fwtrace_describe_ring(struct fwtrace_core *core);
/* An empty function as the compiler would instrument it, for measuring the hooks' cost. */
void fwtrace_empty_function(void);

/* Says whether the transport would take this many bytes without waiting. */
typedef bool fwtrace_ready_fn(size_t size);

/*
 * fwtrace_drain.c. Unlocks the core while it sends. `last` ends a flush. It stops early if `ready`
 * says no; NULL waits for the console.
 */
void fwtrace_send_ring(struct fwtrace_core *core, bool last, fwtrace_ready_fn *ready);

/* fwtrace_notes.c */
void fwtrace_named_note(struct fwtrace_core *core, const char *name, uintptr_t value,
			uint32_t kind);
void fwtrace_record_crash(struct fwtrace_core *core, const char *reason,
			  const struct fwtrace_register *registers, size_t count);

/* fwtrace_threshold.c. The first two return false if the event is to be stored as usual. */
bool fwtrace_defer_entry(struct fwtrace_core *core, uintptr_t callee, uintptr_t caller,
			 uint32_t kind);
bool fwtrace_hide_call(struct fwtrace_core *core);
void fwtrace_store_pending(struct fwtrace_core *core);

/* fwtrace_totals.c */
#if FWTRACE_RING_TOTALS
/* Adds the call that is returning. If it returns false, that call must be stored as usual. */
bool fwtrace_add_short_call(struct fwtrace_core *core, fwtrace_ticks elapsed,
			    fwtrace_ticks tracer_ticks);
/* Empties the table into the ring, and sends the ring as often as that needs. */
void fwtrace_store_totals(struct fwtrace_core *core);
#else
#define fwtrace_store_totals(core) ((void)0)
#endif

/* These take a core that is not locked. */

/* fwtrace_threshold.c. Works out the threshold again, for the clock's present rate. */
void fwtrace_apply_threshold(struct fwtrace_core *core, uint32_t ns);

/*
 * fwtrace_retained.c. Keeps an earlier boot's unsent events and returns true, or empties the ring.
 */
bool fwtrace_adopt_ring(struct fwtrace_core *core);

/*
 * The transport: fwtrace_lines.c or fwtrace_rtt.c. Sends the next unit, with events from the
 * blocks before `end`, and moves the cursor past them. `last` marks the unit as ending a flush.
 * Returns false, with nothing sent, if fwtrace_cursor_is_stale() once the unit is ready.
 */
bool fwtrace_send_unit(struct fwtrace_core *core, struct fwtrace_cursor *cursor, uint32_t end,
		       bool last);

#if FWTRACE_RTT
/* The most that one unit takes, and the two fwtrace_ready_fn of the transport. */
#define FWTRACE_UNIT_MAX \
	(FWTRACE_WIRE_BINARY_HEAD_SIZE + FWTRACE_BLOCK_SIZE + FWTRACE_WIRE_BINARY_TAIL_SIZE)
#define FWTRACE_READY_TO_DRAIN fwtrace_rtt_has_room
#define FWTRACE_READY_TO_FLUSH fwtrace_rtt_wait_for_room
#else
#define FWTRACE_UNIT_MAX       (FWTRACE_WIRE_COLUMNS + 1)
#define FWTRACE_READY_TO_DRAIN NULL
#define FWTRACE_READY_TO_FLUSH NULL
#endif

/* fwtrace_tasks.c */
#if FWTRACE_TASKS
/* Takes a locked core. Puts the tasks' names in the ring, for a later boot to send. */
void fwtrace_store_task_names(struct fwtrace_core *core);
/* Sends one name that is due, and returns true; or returns false if none is. */
bool fwtrace_send_task_name(struct fwtrace_core *core);
/* Makes a task's name due again. Any number picks some task. */
void fwtrace_repeat_task_name(struct fwtrace_core *core, uint32_t index);
/* Sends an N line, unless the number at `entry` changes while the name is being copied. */
void fwtrace_send_name(uint32_t of, const volatile uint32_t *entry, const volatile char *name);
/* fwtrace_task_dump.c. Takes a locked core. */
void fwtrace_record_tasks(struct fwtrace_core *core);
#else
#define fwtrace_record_tasks(core)            ((void)0)
#define fwtrace_store_task_names(core)        ((void)0)
#define fwtrace_send_task_name(core)          false
#define fwtrace_repeat_task_name(core, index) ((void)0)
#endif

FWTRACE_END_C
