/*
 * A terminal may put the time or a level before every line, the tracer's too. What it added to
 * those is no text of the firmware's, and this takes it out of a log's items.
 */
#pragma once

#include "capture/log/console.h"

/* A stamp is looked for in this many bytes at the start of a line. */
#define STAMP_MAX 120

/* Starts zeroed, but for the first two members. */
struct line_prefixes {
	console_item_fn *emit;
	void *ctx;

	bool text_is_open; /* records have cut into a line of text, or may yet */
	bool after_record; /* in this line of the log */
	bool after_cr;
	bool start_passed; /* the rest of this line of the log needs no looking at */
	bool unstamped;    /* the last line had no stamp, so what looks like one is text */
	size_t stamp_size; /* of the last that stood before a record */

	uint64_t line;
	size_t size;
	char start[STAMP_MAX];
};

int line_prefixes_feed(struct line_prefixes *prefixes, const struct console_item *item);
/* Passes on the start of a last line that has no end. */
int line_prefixes_finish(struct line_prefixes *prefixes);
