/* Ring mode: the R lines of one core. Joins them up, and turns ticks into time. */
#pragma once

#include "decode/records/ring/crash.h"
#include "decode/records/ring/held_text.h"
#include "decode/records/ring/replay.h"
#include "decode/records/ring/ring_line.h"
#include "decode/records/sequence.h"

/* Firmware that makes tasks without end gets this many tracks, which are then used again. */
#define RING_TASKS_MAX 1024

struct ring {
	struct replay replay;
	struct sequence sequence;
	uint32_t fields[RING_FIELDS]; /* as they are after the last event */

	uint64_t early_ticks; /* from notes of the time: the next event's cost is among them */
	double ns_per_tick;
	double unspent_ns, unskipped_ns; /* the first is below 0 after too large a correction */

	char text[PACKED_NAME_MAX]; /* for the next named note */
	uint32_t text_pieces;       /* a bit for each that has come */
	ARRAY(char *) task_names;
	struct crash_dump crash;
	struct held_text *console; /* NULL on all cores but the first */
};

void ring_init(struct ring *ring, struct core *core, struct resolver *resolver);
void ring_free(struct ring *ring);

int ring_feed(struct ring *ring, const struct console_item *item, const struct ring_line *line,
	      bool last);
int ring_finish(struct ring *ring);
