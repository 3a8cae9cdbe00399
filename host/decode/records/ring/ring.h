/* Decodes one core's ring records: joins its R lines, turns ticks into time, and acts on notes. */
#pragma once

#include "decode/records/ring/crash.h"
#include "decode/records/ring/held_text.h"
#include "decode/records/ring/replay.h"
#include "decode/records/ring/ring_line.h"
#include "decode/records/sequence.h"

/* Task numbers above this share tracks with lower ones, which bounds memory. */
#define RING_TASKS_MAX 1024

/* The board's clock, which all cores and boot stages share: one reading, and its time in ns. */
struct board_clock {
	enum {
		CLOCK_UNSEEN,
		CLOCK_IN_STAGE,    /* the reading is from the start of the present stage */
		CLOCK_AFTER_STAGE, /* it is from the end of the last one */
	} state;
	uint64_t ticks, ns;
};

struct ring {
	struct replay replay;
	struct sequence sequence;
	struct board_clock *clock;
	unsigned int version;
	uint32_t fields[FWTRACE_WIRE_V2_FIELDS]; /* the header, updated by each note */
	uint64_t ticks;                          /* the clock at the last event */
	uint32_t sender_depth; /* 1 + the depth at which the running task is sending, or 0 */
	uint32_t hidden;       /* calls that a threshold has hidden since the start */
	uint64_t operands[2];  /* the third and fourth values of the note being played, or 0 */

	uint64_t pending_ticks; /* from TIME notes; the next event's hook cost comes out of them */
	uint64_t tracer_ticks;  /* the tracer's share of the time up to the next event */
	bool share_is_unknown;  /* the events before a gap may have had some of `tracer_ticks` */
	double ns_per_tick;
	/* Fractions carried to the next event. `unspent_ns` may be negative: see settle_interval().
	 */
	double unspent_ns, unskipped_ns;
	uint32_t first_time; /* the clock's reading at the start of this boot */
	bool clock_moved;

	char name[FWTRACE_WIRE_NAME_MAX]; /* gathered from TEXT notes, for the next named note */
	uint32_t name_pieces;             /* a bit for each piece of it that has arrived */
	ARRAY(char *) task_names;         /* by task_slot() */
	struct crash_dump crash;
	struct held_text *text; /* NULL on all cores but core 0 */
};

void ring_init(struct ring *ring, struct core *core, struct resolver *resolver,
	       struct held_text *text, struct board_clock *clock);
void ring_free(struct ring *ring);

/* The line's header must be complete. */
int ring_feed(struct ring *ring, const struct console_item *item, const struct ring_line *line);
int ring_name_task(struct ring *ring, uint64_t number, const char *name);
/* The track of the task that the firmware gives this number. */
int ring_task(const struct ring *ring, uint64_t number, const struct track **task);
int ring_finish(struct ring *ring);
