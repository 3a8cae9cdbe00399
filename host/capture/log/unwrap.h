/*
 * Reads an item that a terminal has wrapped over several lines. Lines are joined only if the
 * result is a whole item, with the right checksum where it has one.
 */
#pragma once

#include "capture/log/syntax.h"

/* What the log has shown so far. */
struct wrap_context {
	size_t column;     /* where the item starts in its line */
	size_t whole_size; /* of the previous item if it stood on one line, else 0 */
	size_t width;      /* at which the log was last seen to wrap, else 0; this is updated */
	bool at_end;       /* do not ask for more bytes */
};

/*
 * Takes the result of syntax_parse() for the same bytes, and improves on it where it can. A notice
 * is also parted from any debris after it. A call record may lack its leading zeros.
 */
enum syntax_result unwrap_item(const char *bytes, size_t size, struct wrap_context *context,
			       enum syntax_result on_one_line, struct console_item *item,
			       char scratch[ITEM_SIZE_MAX + 1]);

/* Reads only a call record, with any number of digits. */
bool unwrap_call(const char *bytes, size_t size, struct console_item *item);
