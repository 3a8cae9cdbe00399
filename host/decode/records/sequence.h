/* Detects missing and restarted wire lines, by their numbers and counts of calls. */
#pragma once

#include "capture/log/console.h"
#include "model/events.h"

/* All zero is the state before the first wire line. */
struct sequence {
	bool started;
	bool mid_flush; /* the latest wire line did not end a flush */
	uint16_t next;  /* the number expected on the next wire line */
	uint32_t calls; /* the count of calls expected on it */
	uint64_t line;  /* where the latest wire line is in the log */
};

/* Whether the firmware has restarted, even if its start notice is not in the log. */
static inline bool sequence_restarts(const struct sequence *sequence, uint16_t number,
				     uint32_t calls)
{
	return sequence->started && (!number && !calls ? sequence->next || sequence->calls :
							 (int32_t)(calls - sequence->calls) < 0);
}

static inline void sequence_advance(struct sequence *sequence, const struct console_item *item,
				    bool ends_flush)
{
	sequence->started = true;
	sequence->mid_flush = !ends_flush;
	sequence->next = item->wire_line.number + 1;
	sequence->line = item->line;
}

/* The cause to report when wire lines are missing before the current one. */
static inline enum gap_cause sequence_gap_cause(const struct sequence *sequence)
{
	return sequence->started ? GAP_LINES_MISSING : GAP_LOG_STARTS_LATE;
}
