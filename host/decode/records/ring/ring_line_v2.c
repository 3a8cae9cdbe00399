/* Parses an R line of version 2: docs/formats/packed.md. */
#include "decode/records/digits.h"
#include "decode/records/ring/ring_line.h"
#include "model/stacks.h"

#define FIELD(name) line->fields[FWTRACE_WIRE_FIELD_##name]

struct parser {
	struct digits digits;
	const struct ring_event *arcs[FWTRACE_WIRE_V2_ARCS_MAX];
	size_t arc_count;
	uint64_t last_callee, last_caller; /* of the last new arc */
};

static uint32_t take_low_bits(struct parser *parser, unsigned int digits)
{
	uint32_t value = 0;

	for (unsigned int i = 0; i < digits; i++)
		value |= digits_take(&parser->digits) << i * FWTRACE_WIRE_DIGIT_BITS;
	return value;
}

static uint64_t take_address(struct parser *parser, uint64_t from)
{
	return from + (uint64_t)unfold_sign(digits_number(&parser->digits));
}

static inline uint32_t take_ticks(struct parser *parser, unsigned int code, unsigned int bits)
{
	return (uint32_t)(digits_number(&parser->digits) << bits | code % (1u << bits));
}

static bool take_entry(struct parser *parser, unsigned int code, struct ring_event *event)
{
	if (code < FWTRACE_WIRE_V2_ARC || code >= FWTRACE_WIRE_V2_NOTE)
		return false;
	if (code >= FWTRACE_WIRE_V2_NEW_ARC) {
		event->ticks = take_ticks(parser, code, FWTRACE_WIRE_V2_NEW_ARC_BITS);
		event->a = take_address(parser, parser->last_callee);

		uint64_t callee = parser->last_callee ? parser->last_callee : event->a;

		event->b = take_address(
			parser, code & FWTRACE_WIRE_V2_FROM_CALLEE ? callee : parser->last_caller);
		parser->last_callee = event->a;
		parser->last_caller = event->b;
		if (parser->arc_count < FWTRACE_WIRE_V2_ARCS_MAX)
			parser->arcs[parser->arc_count++] = event;
		return true;
	}

	size_t index = (code - FWTRACE_WIRE_V2_ARC) >> FWTRACE_WIRE_V2_ARC_BITS;

	if (index >= parser->arc_count)
		return false;
	event->ticks = take_ticks(parser, code, FWTRACE_WIRE_V2_ARC_BITS);
	event->a = parser->arcs[index]->a;
	event->b = parser->arcs[index]->b;
	return true;
}

static bool take_event(struct parser *parser, struct ring_event *event)
{
	unsigned int code = digits_take(&parser->digits);

	*event = (struct ring_event){ .type = RING_NOTE };
	if (code < FWTRACE_WIRE_V2_ARC) {
		event->type = RING_EXIT;
		event->ticks = take_ticks(parser, code, FWTRACE_WIRE_V2_EXIT_BITS);
	} else if (code < FWTRACE_WIRE_V2_NOTE) {
		event->type = RING_ENTER;
		return take_entry(parser, code, event);
	} else if (code < FWTRACE_WIRE_V2_INTERRUPT) {
		event->ticks = take_ticks(parser, code, FWTRACE_WIRE_V2_NOTE_BITS);
		event->note = (uint32_t)digits_number(&parser->digits);
		event->a = digits_number(&parser->digits);
		event->b = digits_number(&parser->digits);
	} else if (code == FWTRACE_WIRE_V2_INTERRUPT) {
		event->type = RING_INTERRUPT;
		return take_entry(parser, digits_take(&parser->digits), event);
	} else if (code == FWTRACE_WIRE_V2_TRACER) {
		event->note = FWTRACE_WIRE_NOTE_TRACER_TIME;
		event->b = digits_number(&parser->digits);
	} else {
		/* The last code is spare. Like this one, it is followed by one number. */
		event->note = code == FWTRACE_WIRE_V2_LINES_DUE ? FWTRACE_WIRE_NOTE_LINES_DUE :
								  UINT32_MAX;
		event->a = digits_number(&parser->digits);
	}
	return true;
}

static bool take_header(struct parser *parser, struct ring_line *line)
{
	unsigned int flags = digits_take(&parser->digits);
	uint64_t core = 0;

	memset(line->fields, 0, sizeof(line->fields));
	line->version = FWTRACE_WIRE_VERSION;
	line->ends_flush = flags & FWTRACE_WIRE_LINE_LAST;
	line->is_short = !(flags & FWTRACE_WIRE_LINE_FULL);
	line->has_no_header = false;
	line->pointer_size = 0;
	if (line->is_short) {
		FIELD(CALLS) = take_low_bits(parser, FWTRACE_WIRE_CALLS_DIGITS);
		FIELD(TIME) = take_low_bits(parser, FWTRACE_WIRE_TIME_DIGITS);
		FIELD(DEPTH) = (uint32_t)digits_number(&parser->digits);
		FIELD(KEPT) = (uint32_t)digits_number(&parser->digits);
		if (flags & FWTRACE_WIRE_LINE_CONTEXT) {
			core = digits_number(&parser->digits);
			FIELD(TASK) = (uint32_t)digits_number(&parser->digits);
			FIELD(SENDER) = (uint32_t)digits_number(&parser->digits);
		}
	} else {
		core = digits_number(&parser->digits);
		line->pointer_size = core % 2 ? 8 : 4;
		core /= 2;
		for (size_t i = 0; i < FWTRACE_WIRE_V2_FIELDS; i++)
			line->fields[i] = (uint32_t)digits_number(&parser->digits);
	}
	line->core = (unsigned int)core;
	return core < CORES_MAX;
}

bool ring_line_parse_v2(const struct wire_line *wire, struct ring_line *line)
{
	struct parser parser = { .digits = digits_of(wire) };

	if (!take_header(&parser, line))
		return false;
	for (line->count = 0; !parser.digits.malformed && digits_remain(&parser.digits);
	     line->count++)
		if (line->count == RING_EVENTS_MAX ||
		    !take_event(&parser, &line->events[line->count]))
			return false;
	return !parser.digits.malformed;
}
