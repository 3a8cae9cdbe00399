#include "decode/records/ring/ring_line.h"

#include "model/stacks.h"

#define ARCS_MAX 14

enum {
	CODE_NOTE,
	CODE_INTERRUPT,
	CODE_NEW_ARC,
	CODE_FIRST_ARC
};

#define CODE_WIDTH    3
#define TICKS_WIDTH   7
#define ADDRESS_WIDTH 11
#define VALUE_WIDTH   6

/* Those that the line has introduced so far. */
struct arcs {
	const struct ring_event *entries[ARCS_MAX];
	size_t count;
	uint64_t last_callee;
};

static bool read_arc(struct bits *bits, struct arcs *arcs, uint64_t code, struct ring_event *event)
{
	if (code == CODE_NEW_ARC) {
		event->a = arcs->last_callee = bits_address(bits, ADDRESS_WIDTH, arcs->last_callee);
		event->b = bits_address(bits, ADDRESS_WIDTH, event->a);
		if (arcs->count < ARCS_MAX)
			arcs->entries[arcs->count++] = event;
		return true;
	}
	if (code < CODE_FIRST_ARC || code - CODE_FIRST_ARC >= arcs->count)
		return false;
	event->a = arcs->entries[code - CODE_FIRST_ARC]->a;
	event->b = arcs->entries[code - CODE_FIRST_ARC]->b;
	return true;
}

static bool read_event(struct bits *bits, struct arcs *arcs, struct ring_event *event)
{
	event->type = RING_EXIT;
	if (bits_take(bits, 1)) {
		uint64_t code = bits_number(bits, CODE_WIDTH);

		if (code == CODE_NOTE) {
			event->type = RING_NOTE;
			event->a = bits_number(bits, VALUE_WIDTH);
			event->b = bits_number(bits, VALUE_WIDTH);
		} else {
			event->type = code == CODE_INTERRUPT ? RING_INTERRUPT : RING_ENTER;
			if (code == CODE_INTERRUPT)
				code = bits_number(bits, CODE_WIDTH);
			if (!read_arc(bits, arcs, code, event))
				return false;
		}
	}
	event->ticks = (uint32_t)bits_number(bits, TICKS_WIDTH);
	return true;
}

bool ring_line_parse(struct bits *bits, struct ring_line *line)
{
	static const uint8_t widths[RING_FIELDS] = { 16, 30, 4, 0, 0, 26, 10, 10, 0, 4 };
	struct arcs arcs = { .count = 0 };
	uint64_t core = bits_number(bits, 0);

	if (core >= CORES_MAX)
		return false;
	line->core = core;
	for (size_t i = 0; i < RING_FIELDS; i++)
		line->fields[i] = (uint32_t)bits_number(bits, widths[i]);
	for (line->count = 0; bits_more(bits); line->count++)
		if (line->count == RING_EVENTS_MAX ||
		    !read_event(bits, &arcs, &line->events[line->count]))
			return false;
	return !bits->bad;
}
