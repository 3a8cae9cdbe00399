/*
 * Console text reaches the host ahead of the ring's events. This holds it back, and passes each
 * line on at the note of its end. docs/internals/ring.md says how the two are matched.
 */
#pragma once

#include "base/ansi_escape.h"
#include "decode/records/records.h"
#include "model/stacks.h"

/* Beyond either, the oldest lines go out unplaced. */
#define HELD_LINES_MAX 65536
#define HELD_BYTES_MAX (4 << 20)
/* A longer line is held in pieces. */
#define HELD_PIECE_MAX 4096
/* A note describes this many of its line's last characters, at most. */
#define LINE_TAIL_MAX 32

/* What a note knows of its line. */
struct line_print {
	uint64_t length, hash;
};

struct line_tail {
	uint64_t length;          /* characters so far, of those that count */
	char last[LINE_TAIL_MAX]; /* each at its position, modulo the size */
};

struct held_line {
	char *bytes; /* with "\n" if it is whole, and then a NUL */
	size_t size;
	bool noted; /* if the firmware printed it, it has a note */
	struct line_tail tail;
};

/* Starts zeroed, but for `events`. */
struct held_text {
	struct events *events;
	bool passing; /* the records are not a ring's */

	ARRAY(struct held_line) lines;
	size_t first, bytes, noted;
	uint64_t due; /* notes still to come, for lines that the log has had */

	struct line_tail tail;
	enum ansi_state escape;
	bool around_record; /* the line is what a logger, or damage, added to one of the tracer's */
	size_t piece_size;
	char piece[HELD_PIECE_MAX + 1];
};

void held_text_free(struct held_text *text);

/* Takes every item of a log. It answers for passing on those that are CONSOLE_TEXT. */
int held_text_feed(struct held_text *text, const struct console_item *item);
/* Passes on all that is held, as plain text. */
int held_text_release(struct held_text *text);

/* At the start of an R line: the notes of the last `due` lines are still to come. */
int held_text_expect(struct held_text *text, uint64_t due);
/* After that, if notes were lost: lets their lines go. `next` is the next note, if it is known. */
int held_text_catch_up(struct held_text *text, const struct line_print *next);
/* Passes on a note's line as MARK_TEXT, after any before it. */
int held_text_place(struct held_text *text, struct line_print print, const struct core *core);
