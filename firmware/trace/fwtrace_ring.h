/*
 * The ring in RAM. It is a queue of blocks. Each starts with a header that holds the program's
 * state, so the oldest block can be dropped whole. docs/internals/ring.md gives the reasons.
 */
#pragma once

#include "fwtrace.h"

#define FWTRACE_BLOCK_SIZE (FWTRACE_RING_SIZE < 8192 ? 512 : 1024)
#define FWTRACE_BLOCKS     (FWTRACE_RING_SIZE / FWTRACE_BLOCK_SIZE)

#if FWTRACE_BLOCKS < 4
#error "CONFIG_TRACE_RING_SIZE must be at least 2048"
#endif

/* An event in RAM starts with a 16-bit head: its type, plus the ticks since the previous event. */
#define FWTRACE_EVENT_EXIT      0x0000u
#define FWTRACE_EVENT_ENTER     0x4000u
#define FWTRACE_EVENT_INTERRUPT 0x8000u
#define FWTRACE_EVENT_NOTE      0xc000u
#define FWTRACE_TICKS_MAX       0x3fffu

/* In a note, an enum fwtrace_wire_note takes the place of the ticks. */
#define FWTRACE_NOTE_HEAD(kind) (FWTRACE_EVENT_NOTE + (kind))

/*
 * An entry has its callee and caller in a and b, and a note its values. An exit is only the head.
 */
struct __attribute__((packed, aligned(2), may_alias)) fwtrace_event {
	uint16_t head;
	uintptr_t a, b;
};

#define FWTRACE_EXIT_SIZE 2

struct fwtrace_block {
	uint32_t header[FWTRACE_WIRE_FIELDS];
	uint8_t *end; /* of its events, once it is closed */
	uint32_t boot;
	uint32_t lines; /* lines of console text that were printed before its events */
	uint8_t events[FWTRACE_BLOCK_SIZE - 4 * (FWTRACE_WIRE_FIELDS + 2) - sizeof(uint8_t *)];
};

struct fwtrace_recorder {
	uint32_t now;          /* the clock at fwtrace_lock() */
	uint32_t tracer_ticks; /* ticks spent with the core locked; event times leave them out */
	/* The open block is full once `at` gets here; NULL if no block is open. */
	uint8_t *limit;
	uint32_t head, tail; /* blocks from tail up to head are closed; head is the open one */
	uint8_t *idle_at;    /* while `at` still equals this, there is nothing new to send */
	uint32_t overwrite;  /* when the ring is full, discard the oldest block, not new events */
	/* FWTRACE_WIRE_LOSS_OVERWRITTEN if a block was discarded since the last was sent. */
	uint32_t tail_loss;
	uint32_t nearly_full;
	/* The number and the KEPT field of the next wire line. */
	uint32_t line_number, kept;
#if FWTRACE_CLOCK_SYSTICK || FWTRACE_CLOCK_BITS < 32
	uint32_t extended; /* the clock, widened to 32 bits */
#endif
#if FWTRACE_RING_RETAINED
	uint32_t boot;
#endif
#if FWTRACE_TASKS
	uint32_t names_due;
#endif
#if FWTRACE_RING_CONSOLE_LINES
	/* Lines of console text printed so far, including those whose notes were dropped. */
	uint32_t lines;
#endif
};

/* The line of console text that is being printed. */
struct fwtrace_console_line {
	uint32_t hash;
	uint8_t length;
	bool in_escape;
	/* It starts with '~', as a CoreSight dump's lines do, so it is not text to the host. */
	bool has_wire_prefix;
};

/* How many boots' events a retained ring can hold. */
#define FWTRACE_BOOTS 4

struct fwtrace_ring {
#if FWTRACE_RING_RETAINED
	uint32_t magic;
	uint32_t announced_boot;
	char identities[FWTRACE_BOOTS][FWTRACE_IDENTITY_MAX];
#endif
	struct fwtrace_block blocks[FWTRACE_BLOCKS];
};

/*
 * Where a block counts as full. Below this there is room for one event, and for the TIME note that
 * it may need before it.
 */
FWTRACE_INLINE uint8_t *fwtrace_block_limit(const struct fwtrace_block *block)
{
	return (uint8_t *)((uintptr_t)(block + 1) - 2 * sizeof(struct fwtrace_event));
}

/* The stores are volatile, or the compiler would call memcpy(). */
FWTRACE_INLINE void fwtrace_copy_fields(volatile uint32_t *to, const uint32_t *from, size_t count)
{
	while (count--)
		to[count] = from[count];
}

/* Stores an event at `at`, and returns the address after it. */
FWTRACE_INLINE uint8_t *fwtrace_store_event(uint8_t *at, uint32_t head, uintptr_t a, uintptr_t b)
{
	struct fwtrace_event *event = (struct fwtrace_event *)(void *)at;

	event->head = (uint16_t)head;
	event->a = a;
	event->b = b;
	return at + sizeof(*event);
}

FWTRACE_INLINE void fwtrace_discard_oldest(struct fwtrace_recorder *recorder)
{
	recorder->tail++;
	recorder->tail_loss = FWTRACE_WIRE_LOSS_OVERWRITTEN;
}

FWTRACE_BEGIN_C

struct fwtrace_core;

/* All but fwtrace_adopt_ring() take a locked core, and leave it locked. */

/* fwtrace_ring.c */
void fwtrace_append(struct fwtrace_core *core, uintptr_t a, uintptr_t b, uint32_t head);
void fwtrace_set_field(struct fwtrace_core *core, enum fwtrace_wire_field field, uint32_t value);
void fwtrace_close_block(struct fwtrace_core *core);

/* fwtrace_drain.c. Unlocks the core while it sends. `last` adds the line that ends a flush. */
void fwtrace_send_ring(struct fwtrace_core *core, bool last);

/* fwtrace_notes.c */
void fwtrace_named_note(struct fwtrace_core *core, const char *name, uintptr_t value,
			uint32_t head);
void fwtrace_record_crash(struct fwtrace_core *core, const char *reason,
			  const struct fwtrace_register *registers, size_t count);

/*
 * fwtrace_retained.c. Keeps an earlier boot's unsent events and returns true, or empties the ring.
 */
bool fwtrace_adopt_ring(struct fwtrace_core *core);

/* fwtrace_tasks.c */
#if FWTRACE_TASKS
void fwtrace_name_tasks(struct fwtrace_core *core);
#else
#define fwtrace_name_tasks(core) ((void)0)
#endif

FWTRACE_END_C
