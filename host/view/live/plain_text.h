/* A console's bytes as lines of plain text: line noise must not control the user's terminal. */
#pragma once

#include "base/ansi_escape.h"
#include "base/text.h"

/* Initialise it to zero. */
struct plain_text {
	enum ansi_state escape;
	bool line_has_text, after_cr;
	char character[UTF8_SIZE_MAX];
	size_t size;    /* of the unfinished character */
	uint64_t noise; /* bytes that are neither text nor a terminal's controls */
};

/*
 * Returns the size of the UTF-8 character that this byte completes in `character`, or 0. Line
 * endings become '\n'; escape sequences and all other controls except tab are dropped.
 */
size_t plain_text_feed(struct plain_text *text, uint8_t byte);
