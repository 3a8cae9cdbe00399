/*
 * Searches the text between items for signs of the runtime's output that did not arrive as an item:
 * the end of one whose start is damaged, and syslog's "message repeated N times".
 */
#pragma once

#include "base/ansi_escape.h"
#include "capture/log/console.h"

#define REMNANT_HISTORY 256

enum remnant_kind {
	REMNANT_NONE,
	REMNANT_CALL,       /* it still has its '~' */
	REMNANT_MAYBE_CALL, /* it could also be the firmware's text; `value` is the caller */
	REMNANT_WIRE_LINE,  /* `value` is the stream's letter, or '?' */
	REMNANT_NOTICE,
	REMNANT_REPEATS_LAST, /* the previous line came `value` more times */
	REMNANT_REPEATS_NEXT, /* what follows on this line came `value` times */
};

struct remnant {
	enum remnant_kind kind;
	uint64_t value;
};

/* All zero is the state at the start of a log. */
struct remnants {
	/* The latest visible characters, each with flags for the spaces before it. */
	uint16_t history[REMNANT_HISTORY];
	size_t count, checksum_end;
	uint16_t spaces;
	enum ansi_state escape;
	enum console_kind after; /* the item before the text */
};

void remnants_restart(struct remnants *remnants, const struct console_item *after);

/* Reads text up to the first find, or all of it. Returns the size read. */
size_t remnants_scan(struct remnants *remnants, const char *text, size_t size,
		     struct remnant *found);
