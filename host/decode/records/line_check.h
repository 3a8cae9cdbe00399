/*
 * Checks the R and C lines of a log before they are decoded: it drops those that are repeated or
 * foreign, and reports damaged ones that no later line accounts for.
 */
#pragma once

#include "decode/records/line_history.h"
#include "model/stacks.h"

/* Each core's ring numbers its lines apart, and so does the table of counts. */
#define LINE_SEQUENCE_COUNTS CORES_MAX

/* The caller sets `events`, and zeroes the rest. */
struct line_check {
	struct events *events;
	struct line_history histories[LINE_SEQUENCE_COUNTS + 1];

	/* Damaged lines that no hole in the numbering has accounted for yet. */
	uint64_t damaged, first_damaged_line;
	uint64_t damaged_runs; /* how many unbroken runs they came in */
	bool in_damaged_run;
	/* Of the latest, if they can be believed. */
	char damaged_stream;
	uint16_t damaged_number;
	unsigned int cut_digits; /* how many digits of its number it lacks */
	bool has_no_head;

	uint64_t tails_due;     /* lines that were sent again, whose first sender may yet resume */
	bool has_several_cores; /* a core other than 0 has sent a line */
};

void line_check_free(struct line_check *check);

void line_check_damaged(struct line_check *check, const struct console_item *item);
/* `sequence` is a core or LINE_SEQUENCE_COUNTS. Returns 1 if the line is to be decoded. */
int line_check_good(struct line_check *check, const struct console_item *item,
		    unsigned int sequence, uint32_t calls);
/* Ends a boot. `cut_short` is how many of its streams have been reported as ending early. */
int line_check_finish(struct line_check *check, uint64_t cut_short);
/* A start notice has come, or a damaged notice that may have been one. */
void line_check_restart(struct line_check *check, bool announced);
