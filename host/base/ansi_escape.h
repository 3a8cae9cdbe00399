/*
 * Recognises terminal escape sequences (ECMA-48), one byte at a time. A control character cancels
 * an unfinished sequence and is text, so a stray ESC can hide no more than the rest of its line.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ANSI_ESC 0x1b

enum ansi_state {
	ANSI_TEXT,
	ANSI_AFTER_ESC,
	ANSI_INTERMEDIATE, /* as in ESC ( B */
	ANSI_CSI,          /* a control sequence, as in ESC [ 1 m */
	ANSI_STRING,       /* OSC, DCS, SOS, PM or APC; it ends at BEL or at ESC backslash */
};

/* Returns whether the byte is part of a sequence. `state` starts as ANSI_TEXT. */
static inline bool ansi_escape_feed(enum ansi_state *state, uint8_t byte)
{
	enum ansi_state before = *state;

	if (before == ANSI_TEXT || byte == ANSI_ESC) {
		*state = byte == ANSI_ESC ? ANSI_AFTER_ESC : ANSI_TEXT;
		return byte == ANSI_ESC;
	}
	if (byte < ' ' || byte > '~') {
		/* NUL is padding, which may stand anywhere, and a string may hold UTF-8. */
		if (!byte || (before == ANSI_STRING && byte > '~'))
			return true;
		*state = ANSI_TEXT;
		return before == ANSI_STRING && byte == '\a';
	}
	if (before == ANSI_CSI)
		*state = byte < '@' ? ANSI_CSI : ANSI_TEXT;
	else if (before == ANSI_AFTER_ESC && byte == '[')
		*state = ANSI_CSI;
	else if (before == ANSI_STRING || (before == ANSI_AFTER_ESC && strchr("]PX^_", byte)))
		*state = ANSI_STRING;
	else
		*state = byte < '0' ? ANSI_INTERMEDIATE : ANSI_TEXT;
	return true;
}
