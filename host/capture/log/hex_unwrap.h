/*
 * Joins the lines of a hex dump that a terminal has wrapped. There is no checksum, so the proof is
 * the next address, the column of characters or, with neither, a pattern of lines that recurs.
 */
#pragma once

#include "capture/log/hex_dump.h"

/* The longest line of a dump that is put together again. */
#define HEX_WRAPPED_MAX 160
#define HEX_PIECES_MAX  (2 * HEX_WRAPPED_MAX + 1)

/* What a terminal did at each wrap. */
enum hex_wrap_style {
	HEX_WRAP_PLAIN,
	HEX_WRAP_SWALLOWS_BLANK, /* or the line only happens to end in one */
	HEX_WRAP_INDENTS,
	HEX_WRAP_STYLES,
};

struct hex_wrap {
	size_t pieces, width, size; /* lines of the log; their columns; bytes of the dump */
	enum hex_wrap_style style;
	bool has_address;
};

/* The caller sets `dump`, and zeroes the rest. */
struct hex_unwrap {
	struct hex_dump *dump;
	struct hex_wrap known; /* the latest join; all zero if there has been none */
	size_t plain_width;    /* of the latest line that was proved whole */

	struct hex_piece {
		size_t start, size; /* in `text` */
		uint64_t line;
	} pieces[HEX_PIECES_MAX];
	size_t count, text_size;
	char text[4 * HEX_WRAPPED_MAX];
};

/* Takes a cleaned line that still has its leading blanks. A few lines may be held back. */
int hex_unwrap_line(struct hex_unwrap *unwrap, const char *text, uint64_t line);
int hex_unwrap_flush(struct hex_unwrap *unwrap);
