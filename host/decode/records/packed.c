#include "decode/records/packed.h"

#include "decode/records/counts.h"
#include "decode/records/ring/kernel_notes.h"
#include "decode/records/ring/short_headers.h"

struct packed {
	struct stacks *stacks;
	struct resolver *resolver;
	struct line_check check;
	struct counts counts;
	struct held_text *text;
	struct ring *rings[CORES_MAX];
	struct short_headers headers[CORES_MAX];
	unsigned int ring_count; /* 1 + the highest core that has a ring */
	struct board_clock clock;
	/* Version 1: the ring that sent this boot's first line, with its clock and core->now then.
	 */
	const struct ring *first;
	uint32_t first_ticks;
	uint64_t first_time;
};

int packed_new(struct stacks *stacks, struct resolver *resolver, struct held_text *text,
	       struct packed **packed)
{
	*packed = malloc(sizeof(**packed));
	if (!*packed)
		return diag_no_memory(stacks->events->diag);
	**packed = (struct packed){ .stacks = stacks, .resolver = resolver, .text = text };
	(*packed)->check.events = stacks->events;
	counts_init(&(*packed)->counts, &(*packed)->check, resolver);
	return 0;
}

void packed_free(struct packed *packed)
{
	if (!packed)
		return;
	for (size_t i = 0; i < CORES_MAX; i++) {
		if (packed->rings[i])
			ring_free(packed->rings[i]);
		free(packed->rings[i]);
		short_headers_free(&packed->headers[i]);
	}
	line_check_free(&packed->check);
	free(packed);
}

static int find_ring(struct packed *packed, unsigned int number, struct ring **ring)
{
	struct core *core;

	*ring = packed->rings[number];
	if (*ring)
		return 0;

	int err = events_set_unit(packed->stacks->events, UNIT_NANOSECONDS);

	if (!err)
		err = stacks_core(packed->stacks, number, &core);
	if (err)
		return err;
	*ring = packed->rings[number] = malloc(sizeof(**ring));
	if (!*ring)
		return diag_no_memory(packed->stacks->events->diag);
	ring_init(*ring, core, packed->resolver, number ? NULL : packed->text, &packed->clock);
	packed->headers[number].check = &packed->check;
	packed->ring_count = MAX(packed->ring_count, number + 1);
	return 0;
}

/* Version 1 has no true time. But the cores share a clock, so one that starts later starts later on
 * the timeline. */
static void align_core(struct packed *packed, struct ring *ring, uint32_t ticks)
{
	struct core *core = ring->replay.core;

	if (!packed->first) {
		packed->first = ring;
		packed->first_ticks = ticks;
		packed->first_time = core->now;
		return;
	}

	int32_t later = (int32_t)(ticks - packed->first_ticks);
	uint64_t start =
		packed->first_time + (uint64_t)(MAX(later, 0) * packed->first->ns_per_tick);

	if (start > core->now)
		stacks_skip(core, start - core->now);
}

/* What a decoder returns, besides 0 and errors. */
enum {
	LINE_MALFORMED = 1,
	LINE_TOO_NEW
};

static int feed_ring(struct packed *packed, const struct console_item *item, struct ring_line *line,
		     unsigned int *pointer_size)
{
	struct ring *ring;
	int err = find_ring(packed, line->core, &ring);

	if (err)
		return err;
	*pointer_size = line->pointer_size;
	if (line->version != FWTRACE_WIRE_PACKED_VERSION)
		return short_headers_feed(&packed->headers[line->core], ring, item, line);

	int is_new = line_check_good(&packed->check, item, line->core,
				     line->fields[FWTRACE_WIRE_FIELD_CALLS]);

	if (is_new <= 0)
		return is_new;
	if (!ring->sequence.started)
		align_core(packed, ring, line->fields[FWTRACE_WIRE_FIELD_TIME]);
	return ring_feed(ring, item, line);
}

static int feed_name(struct packed *packed, const struct wire_line *wire)
{
	uint8_t bytes[CONSOLE_PAYLOAD_MAX + 1] = { 0 };
	struct ring *ring;

	if (wire_line_unpack(wire, bytes) < FWTRACE_WIRE_NAME_TEXT)
		return LINE_MALFORMED;
	if (bytes[FWTRACE_WIRE_NAME_OF] > FWTRACE_WIRE_NAME_OF_OBJECT)
		return 0;

	int err = find_ring(packed, bytes[FWTRACE_WIRE_NAME_CORE], &ring);
	uint32_t number = read_le32(bytes + FWTRACE_WIRE_NAME_NUMBER);
	const char *name = (const char *)bytes + FWTRACE_WIRE_NAME_TEXT;

	if (err)
		return err;
	return bytes[FWTRACE_WIRE_NAME_OF] == FWTRACE_WIRE_NAME_OF_TASK ?
		       ring_name_task(ring, number, name) :
		       kernel_name_object(ring, number, name);
}

static int decode(struct packed *packed, const struct console_item *item,
		  unsigned int *pointer_size)
{
	const struct wire_line *wire = &item->wire_line;
	struct ring_line line;
	struct bits bits;

	if (ring_line_is_v2(wire))
		return ring_line_parse_v2(wire, &line) ?
			       feed_ring(packed, item, &line, pointer_size) :
			       LINE_MALFORMED;
	if (wire->stream == FWTRACE_WIRE_STREAM_NAME)
		return feed_name(packed, wire);
	if (wire->stream == FWTRACE_WIRE_STREAM_BLOCK) {
		if (ring_block_version(wire) != FWTRACE_WIRE_VERSION)
			return ring_block_version(wire) > FWTRACE_WIRE_VERSION ? LINE_TOO_NEW :
										 LINE_MALFORMED;
		return ring_block_parse(wire, &line) ?
			       feed_ring(packed, item, &line, pointer_size) :
			       LINE_MALFORMED;
	}
	bits_open(&bits, wire);
	if (bits.version != FWTRACE_WIRE_PACKED_VERSION)
		return bits.version ? LINE_TOO_NEW : LINE_MALFORMED;
	if (wire->stream == FWTRACE_WIRE_STREAM_RING)
		return ring_line_parse(&bits, &line) ?
			       feed_ring(packed, item, &line, pointer_size) :
			       LINE_MALFORMED;
	*pointer_size = bits.pointer_size;
	return counts_feed(&packed->counts, item, &bits);
}

int packed_feed(struct packed *packed, const struct console_item *item)
{
	struct program *program;
	unsigned int pointer_size = 0;

	if (item->kind != CONSOLE_WIRE_LINE) {
		/* A name is sent again from time to time, and holds no call. */
		if (item->wire_line.stream != FWTRACE_WIRE_STREAM_NAME)
			line_check_damaged(&packed->check, item);
		return 0;
	}

	int result = resolver_program(packed->resolver, &program);

	if (!result)
		result = decode(packed, item, &pointer_size);
	if (result > 0)
		return events_gap(packed->stacks->events, NULL,
				  (struct gap){ result == LINE_TOO_NEW ? GAP_LINE_TOO_NEW :
									 GAP_LINE_MALFORMED,
						item->line, 0 });
	if (!result && !program->pointer_size)
		program->pointer_size = pointer_size;
	return result;
}

int packed_finish(struct packed *packed)
{
	const struct loss *cut_short = &packed->stacks->events->losses.of[GAP_LOG_ENDS_EARLY];
	uint64_t cut_before = cut_short->gaps;
	int err = counts_finish(&packed->counts);

	for (size_t i = 0; !err && i < packed->ring_count; i++)
		if (packed->rings[i])
			err = short_headers_finish(&packed->headers[i], packed->rings[i]);
	for (size_t i = 0; !err && i < packed->ring_count; i++)
		if (packed->rings[i])
			err = ring_finish(packed->rings[i]);
	packed->first = NULL;
	return err ? err : line_check_finish(&packed->check, cut_short->gaps - cut_before);
}

void packed_forget_lines(struct packed *packed, bool is_start)
{
	line_check_restart(&packed->check, is_start);
}
