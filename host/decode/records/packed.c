#include "decode/records/packed.h"

#include "decode/records/counts.h"
#include "decode/records/ring/ring.h"

struct packed {
	struct stacks *stacks;
	struct resolver *resolver;
	struct line_check check;
	struct counts counts;
	struct held_text *text;
	struct ring *rings[CORES_MAX];
	/* The ring that sent this boot's first line, with its clock and core->now at that line. */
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
	ring_init(*ring, core, packed->resolver, number ? NULL : packed->text);
	return 0;
}

/* The cores share a clock, so one that starts later starts later on the timeline. */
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

/* Returns 1 if the line is malformed. */
static int feed_ring(struct packed *packed, const struct console_item *item, struct bits *bits)
{
	struct ring_line line;
	struct ring *ring;

	if (!ring_line_parse(bits, &line))
		return 1;

	int is_new = line_check_good(&packed->check, item, line.core,
				     line.fields[FWTRACE_WIRE_FIELD_CALLS]);

	if (is_new <= 0)
		return is_new;

	int err = find_ring(packed, line.core, &ring);

	if (err)
		return err;
	if (!ring->sequence.started)
		align_core(packed, ring, line.fields[FWTRACE_WIRE_FIELD_TIME]);
	return ring_feed(ring, item, &line, bits->ends_flush);
}

int packed_feed(struct packed *packed, const struct console_item *item)
{
	struct events *events = packed->stacks->events;
	struct program *program;
	struct bits bits;

	if (item->kind != CONSOLE_WIRE_LINE) {
		line_check_damaged(&packed->check, item->line);
		return 0;
	}
	bits_open(&bits, &item->wire_line);
	if (bits.version > FWTRACE_WIRE_PACKED_VERSION)
		return events_gap(events, NULL, (struct gap){ GAP_LINE_TOO_NEW, item->line, 0 });

	int result = resolver_program(packed->resolver, &program);

	if (result)
		return result;
	if (bits.version != FWTRACE_WIRE_PACKED_VERSION)
		result = 1;
	else if (item->wire_line.stream == FWTRACE_WIRE_STREAM_RING)
		result = feed_ring(packed, item, &bits);
	else
		result = counts_feed(&packed->counts, item, &bits);
	if (result > 0)
		return events_gap(events, NULL, (struct gap){ GAP_LINE_MALFORMED, item->line, 0 });
	if (!program->pointer_size)
		program->pointer_size = bits.pointer_size;
	return result;
}

int packed_finish(struct packed *packed)
{
	const struct loss *cut_short = &packed->stacks->events->losses.of[GAP_LOG_ENDS_EARLY];
	uint64_t cut_before = cut_short->gaps;
	int err = counts_finish(&packed->counts);

	for (size_t i = 0; !err && packed->first && i < CORES_MAX; i++)
		if (packed->rings[i])
			err = ring_finish(packed->rings[i]);
	packed->first = NULL;
	return err ? err : line_check_finish(&packed->check, cut_short->gaps - cut_before);
}

void packed_forget_lines(struct packed *packed, bool is_start)
{
	line_check_restart(&packed->check, is_start);
}
