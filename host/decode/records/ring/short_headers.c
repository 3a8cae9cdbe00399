#include "decode/records/ring/short_headers.h"

#define CALLS_MASK ((1u << FWTRACE_WIRE_CALLS_DIGITS * FWTRACE_WIRE_DIGIT_BITS) - 1)
#define TIME_MASK  ((1u << FWTRACE_WIRE_TIME_DIGITS * FWTRACE_WIRE_DIGIT_BITS) - 1)

#define FIELD(line, name) (line)->fields[FWTRACE_WIRE_FIELD_##name]

void short_headers_free(struct short_headers *headers)
{
	free(headers->held.items);
}

/* The nearest value with these low bits that is not before `bound`, or not after it. */
static uint64_t at_least(uint64_t bound, uint32_t low, uint32_t mask)
{
	return bound + ((low - bound) & mask);
}

static uint64_t at_most(uint64_t bound, uint32_t low, uint32_t mask)
{
	uint64_t back = (bound - low) & mask;

	return back <= bound ? bound - back : low;
}

static int pass_on(struct short_headers *headers, struct ring *ring,
		   const struct console_item *item, struct ring_line *line)
{
	int is_new = line_check_good(headers->check, item, line->core, FIELD(line, CALLS));

	if (is_new <= 0)
		return is_new;
	/* An address is sent as a difference, which wraps at the size of a pointer. */
	for (size_t i = 0; headers->pointer_size != 8 && i < line->count; i++) {
		line->events[i].a = (uint32_t)line->events[i].a;
		line->events[i].b = (uint32_t)line->events[i].b;
	}
	return ring_feed(ring, item, line);
}

static void complete(struct ring_line *line, uint32_t calls, uint64_t ticks,
		     const uint32_t *settings)
{
	FIELD(line, CALLS) = calls;
	FIELD(line, TIME) = (uint32_t)ticks;
	FIELD(line, TIME_HIGH) = ticks >> 32;
	for (size_t i = FWTRACE_WIRE_FIELD_RATE; i <= FWTRACE_WIRE_FIELD_EXIT_COST; i++)
		line->fields[i] = settings[i];
}

/* From the last line that the ring has had. A line with an earlier number is taken as earlier. */
static void complete_from_ring(struct ring_line *line, const struct ring *ring, uint16_t number)
{
	static const uint32_t unknown[FWTRACE_WIRE_V2_FIELDS];
	const struct sequence *sequence = &ring->sequence;

	if (!sequence->started)
		complete(line, FIELD(line, CALLS), FIELD(line, TIME), unknown);
	else if ((int16_t)(number - sequence->next) < 0)
		complete(line, at_most(sequence->calls, FIELD(line, CALLS), CALLS_MASK),
			 at_most(ring->ticks, FIELD(line, TIME), TIME_MASK), ring->fields);
	else
		complete(line, at_least(sequence->calls, FIELD(line, CALLS), CALLS_MASK),
			 at_least(ring->ticks, FIELD(line, TIME), TIME_MASK), ring->fields);
}

static struct console_item parse_held(const struct short_line *held, struct ring_line *line)
{
	const struct console_item item = { CONSOLE_WIRE_LINE, held->log_line, .bytes = "",
					   .wire_line = { FWTRACE_WIRE_STREAM_RING, held->number,
							  held->payload, held->payload_size } };

	ring_line_parse_v2(&item.wire_line, line); /* it has parsed before */
	return item;
}

/* Works back from a full header. Returns whether the held lines change the rate or the costs. */
static bool date_held_lines(struct short_headers *headers, const struct ring_line *full,
			    uint16_t number)
{
	uint64_t calls = FIELD(full, CALLS), ticks = ring_line_time(full);
	bool changes_settings = false;
	struct ring_line line;

	for (size_t i = headers->held.count; i--;) {
		struct short_line *held = &headers->held.items[i];
		bool is_earlier = (int16_t)(held->number - number) < 0;

		parse_held(held, &line);
		for (size_t n = 0; is_earlier && n < line.count; n++) {
			const struct ring_event *event = &line.events[n];
			bool is_note = event->type == RING_NOTE;
			uint64_t passed =
				event->ticks + (is_note && event->note == FWTRACE_WIRE_NOTE_TIME ?
							(event->a << 32) + event->b :
							0);

			calls -= calls &&
				 (event->type == RING_ENTER || event->type == RING_INTERRUPT);
			ticks -= MIN(ticks, passed);
			changes_settings |= is_note && event->note == FWTRACE_WIRE_NOTE_SET &&
					    event->a != FWTRACE_WIRE_FIELD_SENDER;
		}
		calls = (is_earlier ? at_most : at_least)(calls, FIELD(&line, CALLS), CALLS_MASK);
		ticks = (is_earlier ? at_most : at_least)(ticks, FIELD(&line, TIME), TIME_MASK);
		held->calls = calls;
		held->ticks = ticks;
		number = held->number;
	}
	return changes_settings;
}

/* `full` is the line that follows those held, or NULL. */
static int release(struct short_headers *headers, struct ring *ring, const struct ring_line *full,
		   uint16_t number)
{
	struct events *events = ring->replay.core->stacks->events;
	bool keeps_settings =
		full && date_held_lines(headers, full, number) && ring->sequence.started;
	struct ring_line line;
	int err = 0;

	if (!full && !ring->sequence.started)
		events_note_once(
			events, &events->warned.no_rate,
			"some R lines are too few to include the clock's rate, so their calls have no time");
	for (size_t i = 0; !err && i < headers->held.count; i++) {
		const struct short_line *held = &headers->held.items[i];
		const struct console_item item = parse_held(held, &line);

		if (full)
			complete(&line, held->calls, held->ticks,
				 keeps_settings ? ring->fields : full->fields);
		else
			complete_from_ring(&line, ring, held->number);
		err = pass_on(headers, ring, &item, &line);
	}
	headers->held.count = 0;
	return err;
}

int short_headers_finish(struct short_headers *headers, struct ring *ring)
{
	return headers->held.count ? release(headers, ring, NULL, 0) : 0;
}

static int feed_full(struct short_headers *headers, struct ring *ring,
		     const struct console_item *item, struct ring_line *line)
{
	uint16_t number = item->wire_line.number;
	size_t count = headers->held.count;
	/* A header from another boot says nothing about the held lines. */
	bool follows =
		count && !line->has_no_header && (number || FIELD(line, CALLS)) &&
		(uint16_t)(number - headers->held.items[count - 1].number) <= HELD_SHORT_LINES_MAX;

	headers->pointer_size = line->pointer_size;

	int err = count ? release(headers, ring, follows ? line : NULL, number) : 0;

	if (line->has_no_header) {
		memcpy(line->fields, ring->fields, sizeof(line->fields));
		complete(line, ring->sequence.calls, ring->ticks, ring->fields);
		FIELD(line, DEPTH) = ring->replay.depth;
		FIELD(line, LOSS) = FIELD(line, KEPT) = 0;
	}
	return err ? err : pass_on(headers, ring, item, line);
}

int short_headers_feed(struct short_headers *headers, struct ring *ring,
		       const struct console_item *item, struct ring_line *line)
{
	const struct wire_line *wire = &item->wire_line;

	if (!line->is_short)
		return feed_full(headers, ring, item, line);
	/* The firmware sends a full header wherever one missing line would leave too few bits. */
	if (!headers->held.count && ring->sequence.started &&
	    (int16_t)(wire->number - ring->sequence.next) <= 1) {
		complete_from_ring(line, ring, wire->number);
		return pass_on(headers, ring, item, line);
	}

	struct short_line held = { item->line, wire->number,
				   .payload_size = MIN(wire->payload_size, sizeof(held.payload)) };

	memcpy(held.payload, wire->payload, held.payload_size);
	if (!array_push(&headers->held, held))
		return diag_no_memory(ring->replay.core->stacks->events->diag);
	return headers->held.count == HELD_SHORT_LINES_MAX ? short_headers_finish(headers, ring) :
							     0;
}
