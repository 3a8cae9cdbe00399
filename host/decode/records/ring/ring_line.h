/* Parses one R line, or one block, into its header and events. It needs no other to do so. */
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
	uint32_t ticks; /* since the event before */
	uint32_t note;  /* an enum fwtrace_wire_note, or a kind that is not known here */
	uint64_t a, b;  /* an entry's callee and caller, or a note's two values */
};

/* In a block, an event takes at least two bytes. A line holds fewer. */
#define RING_EVENTS_MAX (FWTRACE_WIRE_BLOCK_MAX / 2)

struct ring_line {
	unsigned int version, core;
	unsigned int pointer_size; /* 0 in a short header */
	bool ends_flush;
	bool is_short;      /* its header lacks some fields and bits: see short_headers.h */
	bool has_no_header; /* a binary unit that only ends a flush */
	uint32_t fields[FWTRACE_WIRE_V2_FIELDS];
	size_t count;
	struct ring_event events[RING_EVENTS_MAX];
};

static inline uint64_t ring_line_time(const struct ring_line *line)
{
	return (uint64_t)line->fields[FWTRACE_WIRE_FIELD_TIME_HIGH] << 32 |
	       line->fields[FWTRACE_WIRE_FIELD_TIME];
}

static inline bool ring_line_is_v2(const struct wire_line *wire)
{
	return wire->stream == FWTRACE_WIRE_STREAM_RING && wire->payload_size &&
	       ((wire->payload[0] - FWTRACE_WIRE_FIRST_DIGIT) & FWTRACE_WIRE_LINE_VERSION_MASK) ==
		       FWTRACE_WIRE_LINE_V2;
}

unsigned int ring_block_version(const struct wire_line *wire);

/* For a line of version 1, one of version 2, and a block of version 2. False if it is malformed. */
bool ring_line_parse(struct bits *bits, struct ring_line *line);
bool ring_line_parse_v2(const struct wire_line *wire, struct ring_line *line);
bool ring_block_parse(const struct wire_line *wire, struct ring_line *line);
