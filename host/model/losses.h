/* Every cause of a gap in a capture, and the ledger that totals them. */
#pragma once

#include "base/diag.h"
#include "base/util.h"

enum gap_cause {
	/* In instruction trace. `value` and `address` are members of the decoder's flow event. */
	GAP_UNSYNCED,    /* `value` bytes came before a sync point */
	GAP_WRAPPED,     /* the buffer wrapped, or one piece of it does not continue the last */
	GAP_DAMAGED,     /* the capture lacks bytes here: `value` of them, if that is known */
	GAP_OVERFLOW,    /* the trace unit dropped trace */
	GAP_BAD_PACKET,  /* a reserved header, or an impossible packet */
	GAP_CUT_OFF,     /* the trace ends inside a packet */
	GAP_NO_IMAGE,    /* no image has `address`; decoding resumes at the next traced address */
	GAP_MISMATCH,    /* the code at `address` cannot have given this trace */
	GAP_UNSUPPORTED, /* Jazelle code, or ETMv4 that traces loads and stores as waypoints */
	GAP_RETURN_UNKNOWN, /* the return stack would tell the target, but its call was not seen */
	GAP_WHILE_HALTED,   /* trace after a debug halt, so not from that run of the core */

	/* In call stacks. */
	GAP_STACK_TOO_DEEP,
	GAP_STACK_RESTARTED,

	/* Between the dumps of one run. */
	GAP_BETWEEN_DUMPS,

	/* In function records. */
	GAP_RECORD_CUT_OFF,
	GAP_RECORD_IN_DOUBT,
	GAP_RECORDS_FOLDED,
	GAP_RECORDS_DROPPED,
	GAP_NOTICE_DAMAGED,
	GAP_HOOK_DAMAGED,
	GAP_NOTICE_TOO_NEW,
	GAP_LINES_MISSING,
	GAP_LINE_FOREIGN,
	GAP_REPEAT_IN_DOUBT,
	GAP_DUMP_UNREADABLE,
	GAP_LINE_MALFORMED,
	GAP_LINE_TOO_NEW,
	GAP_LOG_STARTS_LATE,
	GAP_LOG_ENDS_EARLY,
	GAP_RING_FULL,
	GAP_RING_WRAPPED,
	GAP_COUNT_TABLE_FULL,

	/* In samples. `calls_lost` counts samples. */
	GAP_SAMPLES_DROPPED,
	GAP_SAMPLE_LINES_MISSING,
	GAP_SAMPLES_START_LATE,
	GAP_CAUSE_COUNT,
};

/* A few words for the user, such as "trace unit overflow". */
const char *gap_cause_text(enum gap_cause cause);
/* What its `calls_lost` counts: "call" or "sample". */
const char *gap_cause_noun(enum gap_cause cause);
/* Whether it is a cause in instruction trace, which is reported for each trace source. */
bool gap_cause_is_in_trace(enum gap_cause cause);
/* Whether calls may follow it whose callers were entered in the part that is missing. */
bool gap_cause_hides_callers(enum gap_cause cause);

/* False for the causes that merely cut a call stack, and lose no call or cost. */
bool gap_cause_loses_data(enum gap_cause cause);

/* A place where something is missing. */
struct gap {
	enum gap_cause cause;
	uint64_t line;       /* of the log; 0 if there is none */
	uint64_t calls_lost; /* 0 if unknown */
};

/* The gaps of one cause. */
struct loss {
	uint64_t gaps, calls_lost, first_line;
};

/* The ledger of one trace source, or of one capture. All zero is empty. */
struct losses {
	struct loss of[GAP_CAUSE_COUNT];
	uint8_t causes[GAP_CAUSE_COUNT]; /* those that occurred, in order of their first gap */
	uint8_t cause_count;
};

void losses_add(struct losses *losses, struct gap gap);
/* Adds a ledger of later gaps. */
void losses_merge(struct losses *losses, const struct losses *later);
uint64_t losses_gap_count(const struct losses *losses);
/* Only the gaps where calls or costs are missing, and not those that merely cut a call stack. */
uint64_t losses_data_gap_count(const struct losses *losses);
/* Those of them that a sound capture has too: the edges of a circular buffer, and of the images. */
uint64_t losses_edge_gap_count(const struct losses *losses);

/* Gives one note for each cause, except those in instruction trace. */
void losses_note(const struct losses *losses, const char *capture, struct diag *diag);
