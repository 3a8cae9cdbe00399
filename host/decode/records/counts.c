#include "decode/records/counts.h"

/* An arc takes at least three bytes. */
#define ARCS_MAX (CONSOLE_PAYLOAD_MAX / 3 + 1)

struct count_line {
	uint32_t calls_before, missed;
	struct {
		uint64_t callee, caller;
		uint32_t count;
	} arcs[ARCS_MAX];
	size_t count;
};

void counts_init(struct counts *counts, struct line_check *check, struct resolver *resolver)
{
	*counts = (struct counts){ .events = check->events, .check = check, .resolver = resolver };
}

static bool parse_line(struct bits *bits, struct count_line *line)
{
	line->calls_before = (uint32_t)bits_number(bits, FWTRACE_WIRE_TOTAL_WIDTH);
	line->missed = (uint32_t)bits_number(bits, FWTRACE_WIRE_MISSED_WIDTH);
	for (line->count = 0; bits_more(bits) && line->count < ARCS_MAX; line->count++) {
		__typeof__(*line->arcs) *arc = &line->arcs[line->count];

		arc->callee = bits_number(bits, FWTRACE_WIRE_ADDRESS_WIDTH);
		arc->caller = bits_address(bits, arc->callee);
		arc->count = (uint32_t)bits_number(bits, FWTRACE_WIRE_COUNT_WIDTH);
	}
	return !bits->malformed;
}

static int report_losses(struct counts *counts, const struct console_item *item,
			 const struct count_line *line)
{
	const struct sequence *sequence = &counts->sequence;
	uint32_t lost = line->calls_before - sequence->calls,
		 missed = line->missed - counts->missed;
	int err = 0;

	if (lost || item->wire_line.number != sequence->next)
		err = events_gap(counts->events, NULL,
				 (struct gap){ sequence_gap_cause(sequence), item->line, lost });
	if (!err && missed)
		err = events_gap(counts->events, NULL,
				 (struct gap){ GAP_COUNT_TABLE_FULL, item->line, missed });
	return err;
}

int counts_feed(struct counts *counts, const struct console_item *item, struct bits *bits)
{
	struct sequence *sequence = &counts->sequence;
	struct count_line line;
	int err = 0;

	if (!parse_line(bits, &line))
		return 1;

	int is_new = line_check_good(counts->check, item, LINE_SEQUENCE_COUNTS, line.calls_before);

	if (is_new <= 0)
		return is_new;
	if (sequence_restarts(sequence, item->wire_line.number, line.calls_before))
		err = counts_finish(counts);
	if (!err)
		err = report_losses(counts, item, &line);
	sequence_advance(sequence, item, bits->ends_flush);
	sequence->calls = line.calls_before;
	counts->missed = line.missed;
	for (size_t i = 0; !err && i < line.count; i++) {
		const struct call *call;

		sequence->calls += line.arcs[i].count;
		err = resolver_call(counts->resolver, line.arcs[i].callee, line.arcs[i].caller,
				    &call);
		if (!err && line.arcs[i].count)
			err = events_count(counts->events, call, line.arcs[i].count, NULL);
	}
	return err;
}

int counts_finish(struct counts *counts)
{
	const struct sequence ended = counts->sequence;

	counts_init(counts, counts->check, counts->resolver);
	return ended.mid_flush ? events_gap(counts->events, NULL,
					    (struct gap){ GAP_LOG_ENDS_EARLY, ended.line, 0 }) :
				 0;
}
