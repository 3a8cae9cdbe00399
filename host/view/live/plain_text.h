/* A console's bytes as lines of plain text: noise must not be able to drive the user's terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLAIN_CHARACTER_MAX 4

/* Starts zeroed. */
struct plain_text {
	enum {
		PLAIN_TEXT,
		PLAIN_ESCAPE,
		PLAIN_SEQUENCE,
	} state;
	bool line_has_text, after_cr;
	char character[PLAIN_CHARACTER_MAX];
	size_t size;
	uint64_t noise; /* bytes that are neither text nor a terminal's controls */
};

/*
 * Returns the size of the UTF-8 character that this byte completes in `character`, or 0. Line
 * endings become '\n'; other control characters and escape sequences are dropped, but for tabs.
 */
size_t plain_text_feed(struct plain_text *text, uint8_t byte);
