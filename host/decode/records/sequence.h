/* Follows the numbers and the running count of calls in a stream's lines. */
#pragma once

#include "model/events.h"

/* Starts zeroed. */
struct sequence {
	bool started;
	bool open;      /* the last line said that more would follow */
	uint16_t next;  /* line number */
	uint32_t calls; /* before that line */
	uint64_t line;  /* of the log, where the last one stood */
};

#define CAUSE_MISSING_LINES "lines are damaged or missing"
#define CAUSE_JOINED_LATE   "the log starts after the trace did"
#define CAUSE_CUT_OFF       "the log ends before the firmware had sent all its records"

/* Whether the firmware has started again, though its notice is not in the log. */
static inline bool sequence_restarts(const struct sequence *sequence, uint16_t number,
				     uint32_t calls)
{
	return sequence->started && (!number && !calls ? sequence->next || sequence->calls :
							 (int32_t)(calls - sequence->calls) < 0);
}

/* A terminal that redraws, or a log pasted together, may repeat a line. */
static inline bool sequence_repeats(const struct sequence *sequence, uint16_t number)
{
	return sequence->started && (uint16_t)(number + 1) == sequence->next;
}

static inline void sequence_advance(struct sequence *sequence, const struct console_item *item,
				    bool last)
{
	sequence->started = true;
	sequence->open = !last;
	sequence->next = item->wire_line.number + 1;
	sequence->line = item->line;
}

static inline int report_loss(struct events *events, const struct core *core, const char *cause,
			      uint64_t line, uint64_t calls)
{
	const struct gap gap = {
		.cause = cause, .line = line, .lost = calls, .lost_what = "call", .core = core
	};

	return events_gap(events, &gap);
}
