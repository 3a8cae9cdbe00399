/*
 * A terminal or a logger may put a prefix, such as the time or a log level, before every line.
 * The filter here removes those of the tracer's lines, which would pass for the firmware's text.
 */
#pragma once

#include "capture/log/console.h"

/* Skips what logs put before a message: timestamps, levels, syslog's header. */
const char *line_prefix_skip(const char *text);

/* The size of a line without an ending that a logger has spelt out, as in #015 or ^M. */
size_t line_without_spelt_ending(const char *text, size_t size);

/* A prefix is looked for in this many bytes at the start of a line. */
#define LINE_PREFIX_MAX 120

/* The caller sets `emit` and `ctx`, and zeroes the rest. */
struct line_prefixes {
	console_item_fn *emit;
	void *ctx;

	bool text_is_open; /* a line of the firmware's text has begun and not ended */
	bool after_record; /* this line of the log has had a record */
	bool after_cr;
	bool start_passed;  /* the start of this line has been emitted; the rest is plain text */
	bool unprefixed;    /* the last line had no prefix, so what looks like one is text */
	size_t prefix_size; /* of the last prefix that stood before a record */

	uint64_t line;
	size_t size; /* of what is held in `start` */
	char start[LINE_PREFIX_MAX];
};

int line_prefixes_feed(struct line_prefixes *prefixes, const struct console_item *item);
/* Passes on the start of a last line that has no end. */
int line_prefixes_finish(struct line_prefixes *prefixes);
