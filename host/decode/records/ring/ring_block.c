/* Parses a block of the ring, from RTT or from a memory dump: docs/formats/blocks.md. */
#include "decode/records/ring/ring_line.h"

enum {
	PREFACE_FLAGS,
	PREFACE_CORE,
	PREFACE_LOSS,
	PREFACE_VERSION
};

/* Returns the event's size, or 0 if it does not fit in `size`. */
static size_t take_event(const uint8_t *at, size_t size, size_t pointer, bool big_endian,
			 struct ring_event *event)
{
	if (size < 2)
		return 0;

	unsigned int head = read_uint(at, 2, big_endian), ticks = head & FWTRACE_WIRE_TICKS_MAX;
	unsigned int type = head - ticks;
	size_t needed = 2 + 2 * pointer + (type == FWTRACE_WIRE_EVENT_NOTE ? 2 : 0);

	if (type == FWTRACE_WIRE_EVENT_EXIT) {
		*event = (struct ring_event){ RING_EXIT, .ticks = ticks };
		return 2;
	}
	if (type == FWTRACE_WIRE_EVENT_TRACER) {
		*event = (struct ring_event){ RING_NOTE, .note = FWTRACE_WIRE_NOTE_TRACER_TIME,
					      .b = ticks };
		return 2;
	}
	if (size < needed)
		return 0;
	*event =
		(struct ring_event){ RING_ENTER, ticks, .a = read_uint(at + 2, pointer, big_endian),
				     .b = read_uint(at + 2 + pointer, pointer, big_endian) };
	if (type == FWTRACE_WIRE_EVENT_NOTE) {
		event->note = read_uint(at + needed - 2, 2, big_endian);
		event->type =
			event->note == FWTRACE_WIRE_NOTE_INTERRUPT ? RING_INTERRUPT : RING_NOTE;
	}
	return needed;
}

unsigned int ring_block_version(const struct wire_line *wire)
{
	return wire->payload_size > PREFACE_VERSION ? (uint8_t)wire->payload[PREFACE_VERSION] : 0;
}

bool ring_block_parse(const struct wire_line *wire, struct ring_line *line)
{
	const uint8_t *preface = (const uint8_t *)wire->payload;
	const uint8_t *block = preface + FWTRACE_WIRE_BINARY_PREFACE_SIZE;
	size_t size = wire->payload_size - FWTRACE_WIRE_BINARY_PREFACE_SIZE;
	bool big_endian = preface[PREFACE_FLAGS] & FWTRACE_WIRE_BLOCK_BIG_ENDIAN;

	line->version = FWTRACE_WIRE_VERSION;
	line->core = preface[PREFACE_CORE];
	line->pointer_size = preface[PREFACE_FLAGS] & FWTRACE_WIRE_BLOCK_64_BIT ? 8 : 4;
	line->ends_flush = preface[PREFACE_FLAGS] & FWTRACE_WIRE_BLOCK_LAST;
	line->is_short = false;
	line->has_no_header = !size;
	line->count = 0;
	if (size < FWTRACE_WIRE_BLOCK_HEADER_SIZE)
		return !size;
	for (size_t i = 0; i < FWTRACE_WIRE_V2_FIELDS; i++)
		line->fields[i] =
			read_uint(block + FWTRACE_WIRE_BLOCK_FIELDS_AT + 4 * i, 4, big_endian);
	/* In a block, the kept field speaks only of a drop. */
	if (preface[PREFACE_LOSS] || !line->fields[FWTRACE_WIRE_FIELD_LOSS]) {
		line->fields[FWTRACE_WIRE_FIELD_LOSS] = preface[PREFACE_LOSS];
		line->fields[FWTRACE_WIRE_FIELD_KEPT] = 0;
	}

	const uint8_t *at = block + FWTRACE_WIRE_BLOCK_HEADER_SIZE;
	size_t left = read_uint(block + FWTRACE_WIRE_BLOCK_SIZE_AT, 2, big_endian);

	if (left > size - FWTRACE_WIRE_BLOCK_HEADER_SIZE)
		return false;
	while (left) {
		size_t taken = line->count == RING_EVENTS_MAX ?
				       0 :
				       take_event(at, left, line->pointer_size, big_endian,
						  &line->events[line->count++]);

		if (!taken)
			return false;
		at += taken;
		left -= taken;
	}
	return true;
}
