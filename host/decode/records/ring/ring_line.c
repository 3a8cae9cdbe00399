#include "decode/records/ring/ring_line.h"

#include "model/stacks.h"

/* The arcs that the line has spelled out so far. Later entries refer to them by number. */
struct arcs {
	const struct ring_event *entries[FWTRACE_WIRE_ARCS_MAX];
	size_t count;
	uint64_t last_callee;
};

static bool read_arc(struct bits *bits, struct arcs *arcs, uint64_t code, struct ring_event *event)
{
	if (code == FWTRACE_WIRE_CODE_NEW_ARC) {
		event->a = arcs->last_callee = bits_address(bits, arcs->last_callee);
		event->b = bits_address(bits, event->a);
		if (arcs->count < FWTRACE_WIRE_ARCS_MAX)
			arcs->entries[arcs->count++] = event;
		return true;
	}
	if (code < FWTRACE_WIRE_CODE_FIRST_ARC || code - FWTRACE_WIRE_CODE_FIRST_ARC >= arcs->count)
		return false;
	event->a = arcs->entries[code - FWTRACE_WIRE_CODE_FIRST_ARC]->a;
	event->b = arcs->entries[code - FWTRACE_WIRE_CODE_FIRST_ARC]->b;
	return true;
}

static bool read_event(struct bits *bits, struct arcs *arcs, struct ring_event *event)
{
	event->type = RING_EXIT;
	if (bits_take(bits, 1)) {
		uint64_t code = bits_number(bits, FWTRACE_WIRE_CODE_WIDTH);

		if (code == FWTRACE_WIRE_CODE_NOTE) {
			event->type = RING_NOTE;
			event->a = bits_number(bits, FWTRACE_WIRE_VALUE_WIDTH);
			event->b = bits_number(bits, FWTRACE_WIRE_VALUE_WIDTH);
		} else {
			event->type =
				code == FWTRACE_WIRE_CODE_INTERRUPT ? RING_INTERRUPT : RING_ENTER;
			if (code == FWTRACE_WIRE_CODE_INTERRUPT)
				code = bits_number(bits, FWTRACE_WIRE_CODE_WIDTH);
			if (!read_arc(bits, arcs, code, event))
				return false;
		}
	}
	event->ticks = (uint32_t)bits_number(bits, FWTRACE_WIRE_TICKS_WIDTH);
	if (event->type == RING_NOTE) {
		event->note = event->ticks;
		event->ticks = 0;
		if (event->note == FWTRACE_WIRE_NOTE_TIME)
			event->a = 0;
	}
	return true;
}

bool ring_line_parse(struct bits *bits, struct ring_line *line)
{
	static const uint8_t widths[FWTRACE_WIRE_FIELDS] = FWTRACE_WIRE_FIELD_WIDTHS;
	struct arcs arcs = { .count = 0 };
	uint64_t core = bits_number(bits, FWTRACE_WIRE_CORE_WIDTH);

	if (core >= CORES_MAX)
		return false;
	line->version = FWTRACE_WIRE_PACKED_VERSION;
	line->core = core;
	line->pointer_size = bits->pointer_size;
	line->ends_flush = bits->ends_flush;
	line->is_short = line->has_no_header = false;
	line->fields[FWTRACE_WIRE_FIELD_TIME_HIGH] = 0;
	for (size_t i = 0; i < FWTRACE_WIRE_FIELDS; i++)
		line->fields[i] = (uint32_t)bits_number(bits, widths[i]);
	for (line->count = 0; bits_more(bits); line->count++)
		if (line->count == RING_EVENTS_MAX ||
		    !read_event(bits, &arcs, &line->events[line->count]))
			return false;
	return !bits->malformed;
}
