/*
 * Console text reaches the host ahead of the ring's events. This holds each line back until the
 * LINE note that gives its time. docs/internals/ring.md says how the two are matched.
 */
#pragma once

#include "base/ansi_escape.h"
#include "capture/log/console.h"
#include "model/stacks.h"

/* Beyond either limit, the oldest lines are released without a time. */
#define HELD_LINES_MAX 65536
#define HELD_BYTES_MAX (4 << 20)
/* A longer line is held in pieces. */
#define HELD_PIECE_MAX 4096

/* A LINE note: the hash of a console line's last `length` characters. */
struct line_hash {
	uint64_t length, value;
};

/* The end of a console line, reduced to the characters that the firmware hashes. */
struct line_tail {
	uint64_t length;                     /* hashed characters so far */
	char last[FWTRACE_WIRE_HASH_LENGTH]; /* a circular buffer */
};

struct held_line {
	char *bytes; /* NUL-terminated; ends in "\n" if the line is whole */
	size_t size;
	bool noted; /* a LINE note is expected for it */
	struct line_tail tail;
};

struct held_text {
	struct events *events;
	bool pass_through; /* the log has text or count records, so nothing is held */

	ARRAY(struct held_line) lines;
	size_t first;        /* the index of the oldest line still held */
	size_t bytes, noted; /* totals of the held lines' `size` and `noted` */
	uint64_t due;        /* LINE notes still to come for lines already printed */

	/* The line that is being read. */
	struct line_tail tail;
	enum ansi_state escape;
	bool on_record_line; /* it holds a record too, so its text is a logger's or noise */
	bool in_cut_ending;  /* the CR of a damaged wire line has come, and its LF may follow */
	size_t piece_size;
	char piece[HELD_PIECE_MAX + 1];
};

void held_text_init(struct held_text *text, struct events *events);
void held_text_free(struct held_text *text);

/* Takes every item of a log. CONSOLE_TEXT items reach the sink from here, at once or later. */
int held_text_feed(struct held_text *text, const struct console_item *item);
/* Passes on all held lines, without a time. */
int held_text_release(struct held_text *text);

/* Call at the start of an R line: the last `due` lines printed still await their notes. */
int held_text_expect(struct held_text *text, uint64_t due);
/* Call next, after a gap: releases the lines whose notes were lost. `next` is NULL if unknown. */
int held_text_catch_up(struct held_text *text, const struct line_hash *next);
/* Passes on the line that a note matches, at the core's time, after releasing any older lines. */
int held_text_match(struct held_text *text, struct line_hash note, const struct core *core);
