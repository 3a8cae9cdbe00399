/* Follows the numbers and the running count of calls in a stream's lines. */
#pragma once

#include "capture/log/console.h"
#include "model/events.h"

/* Starts zeroed. */
struct sequence {
	bool started;
	bool open;      /* the last line said that more would follow */
	uint16_t next;  /* line number */
	uint32_t calls; /* before that line */
	uint64_t line;  /* of the log, where the last one stood */
};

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

/* Why lines are missing before the one that has just come. */
static inline enum gap_cause sequence_gap_cause(const struct sequence *sequence)
{
	return sequence->started ? GAP_LINES_MISSING : GAP_LOG_STARTS_LATE;
}
