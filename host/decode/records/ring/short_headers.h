/*
 * Most R lines of version 2 have a short header: no clock rate or costs, and only the low bits of
 * the time and the count of calls. This completes each from the lines around it. After a gap of
 * more than one line, that means holding lines back until the next full header.
 */
#pragma once

#include "decode/records/line_check.h"
#include "decode/records/ring/ring.h"

/* Full headers come every 32 lines, so this allows for a few of them to be lost. */
#define HELD_SHORT_LINES_MAX 128

struct short_line {
	uint64_t log_line;
	uint16_t number;
	char payload[CONSOLE_PAYLOAD_MAX];
	size_t payload_size;
	uint32_t calls; /* these two are worked out when the line is released */
	uint64_t ticks;
};

/* One core's. The caller sets `check`, and zeroes the rest. */
struct short_headers {
	struct line_check *check; /* sees each line once its header is complete */
	ARRAY(struct short_line) held;
	unsigned int pointer_size; /* of the latest full header */
};

void short_headers_free(struct short_headers *headers);

/* Takes any line or block of version 2, and passes it to ring_feed() now or later. */
int short_headers_feed(struct short_headers *headers, struct ring *ring,
		       const struct console_item *item, struct ring_line *line);
/* Passes on the lines that are held, when no full header will come. */
int short_headers_finish(struct short_headers *headers, struct ring *ring);
