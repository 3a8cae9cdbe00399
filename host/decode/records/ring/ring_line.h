/* One R line, which needs no other to be read. */
#pragma once

#include "decode/records/bits.h"

/* Where the program was at the start of a line. */
enum ring_field {
	RING_CALLS,
	RING_TIME,
	RING_DEPTH,
	RING_TASK,
	RING_SENDER,
	RING_RATE,
	RING_ENTER_COST,
	RING_EXIT_COST,
	RING_LOSS,
	RING_KEPT,
	RING_FIELDS
};

enum ring_loss {
	RING_NO_LOSS,
	RING_DROPPED,
	RING_OVERWRITTEN,
};

/* The costs are in these parts of a tick. */
#define RING_COST_SCALE 16

enum ring_event_type {
	RING_EXIT,
	RING_ENTER,
	RING_INTERRUPT,
	RING_NOTE
};

enum ring_note {
	NOTE_TIME,
	NOTE_SET,
	NOTE_SWITCH,
	NOTE_TEXT,
	NOTE_MARK,
	NOTE_TASK_NAME,
	NOTE_CRASH,
	NOTE_REGISTER,
	NOTE_FRAME,
	NOTE_LINE,
	NOTE_LINES_DUE,
};

struct ring_event {
	enum ring_event_type type;
	union {
		uint32_t ticks; /* since the event before */
		uint32_t note;
	};
	uint64_t a, b; /* of an entry: the callee and the caller */
};

/* None is shorter than a byte. */
#define RING_EVENTS_MAX CONSOLE_PAYLOAD_MAX

struct ring_line {
	unsigned int core;
	uint32_t fields[RING_FIELDS];
	struct ring_event events[RING_EVENTS_MAX];
	size_t count;
};

/* False if the line is malformed. */
bool ring_line_parse(struct bits *bits, struct ring_line *line);
