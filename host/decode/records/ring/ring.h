/* Decodes one core's ring records: joins its R lines, turns ticks into time, and acts on notes. */
#pragma once

#include "decode/records/ring/crash.h"
#include "decode/records/ring/held_text.h"
#include "decode/records/ring/replay.h"
#include "decode/records/ring/ring_line.h"
#include "decode/records/sequence.h"

/* Task numbers above this share tracks with lower ones, which bounds memory. */
#define RING_TASKS_MAX 1024

struct ring {
	struct replay replay;
	struct sequence sequence;
	uint32_t fields[FWTRACE_WIRE_FIELDS]; /* the header, updated by each event */

	uint64_t pending_ticks; /* from TIME notes; the next event's hook cost comes out of them */
	double ns_per_tick;
	/* Fractions carried to the next event. `unspent_ns` may be negative: see pass_time(). */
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
	       struct held_text *text);
void ring_free(struct ring *ring);

int ring_feed(struct ring *ring, const struct console_item *item, const struct ring_line *line,
	      bool ends_flush);
int ring_finish(struct ring *ring);
