/* Parses one R line into its header and events. It needs no other line to do so. */
#pragma once

#include "decode/records/bits.h"

enum ring_event_type {
	RING_EXIT,
	RING_ENTER,
	RING_INTERRUPT,
	RING_NOTE
};

struct ring_event {
	enum ring_event_type type;
	union {
		uint32_t ticks; /* since the event before */
		uint32_t note;  /* an enum fwtrace_wire_note, or a kind that is not known here */
	};
	uint64_t a, b; /* an entry's callee and caller, or a note's two values */
};

/* An event takes at least one byte. */
#define RING_EVENTS_MAX CONSOLE_PAYLOAD_MAX

struct ring_line {
	unsigned int core;
	uint32_t fields[FWTRACE_WIRE_FIELDS];
	struct ring_event events[RING_EVENTS_MAX];
	size_t count;
};

/* False if the line is malformed. */
bool ring_line_parse(struct bits *bits, struct ring_line *line);
