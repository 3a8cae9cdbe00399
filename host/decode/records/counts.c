#include "decode/records/counts.h"

#define TOTAL_WIDTH   16
#define ADDRESS_WIDTH 11
#define COUNT_WIDTH   4

/* None is shorter than three bytes. */
#define ARCS_MAX (CONSOLE_PAYLOAD_MAX / 3 + 1)

struct count_line {
	uint32_t calls_before, missed;
	struct {
		uint64_t callee, caller;
		uint32_t count;
	} arcs[ARCS_MAX];
	size_t count;
};

static bool parse_line(struct bits *bits, struct count_line *line)
{
	line->calls_before = (uint32_t)bits_number(bits, TOTAL_WIDTH);
	line->missed = (uint32_t)bits_number(bits, 0);
	for (line->count = 0; bits_more(bits) && line->count < ARCS_MAX; line->count++) {
		__typeof__(*line->arcs) *arc = &line->arcs[line->count];

		arc->callee = bits_number(bits, ADDRESS_WIDTH);
		arc->caller = bits_address(bits, ADDRESS_WIDTH, arc->callee);
		arc->count = (uint32_t)bits_number(bits, COUNT_WIDTH);
	}
	return !bits->bad;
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
	if (sequence_repeats(sequence, item->wire_line.number))
		return 0;
	if (sequence_restarts(sequence, item->wire_line.number, line.calls_before))
		err = counts_finish(counts);
	if (!err)
		err = report_losses(counts, item, &line);
	sequence_advance(sequence, item, bits->last);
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

	counts->sequence = (struct sequence){ 0 };
	counts->missed = 0;
	return ended.open ? events_gap(counts->events, NULL,
				       (struct gap){ GAP_LOG_ENDS_EARLY, ended.line, 0 }) :
			    0;
}
