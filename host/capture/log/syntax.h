/* Recognises one item that starts with '~'. */
#pragma once

#include "capture/log/console.h"

/* No item is longer than this in the log, whatever noise and line breaks are mixed into it. */
#define ITEM_SIZE_MAX 4096

enum syntax_result {
	SYNTAX_ITEM,
	SYNTAX_TEXT,
	SYNTAX_NEED_MORE,
};

/*
 * Fills in the item's kind, size and contents; its strings go to `scratch`. With `at_end`,
 * no more bytes will come.
 */
enum syntax_result syntax_parse(const char *bytes, size_t size, bool at_end,
				struct console_item *item, char scratch[ITEM_SIZE_MAX + 1]);

/* Skips NULs and terminal escape sequences. */
const char *syntax_skip_escapes(const char *p, const char *end);

/* A no-break space, which web pages and mail put in, counts as a blank. */
static inline bool syntax_is_blank(int c)
{
	return c == ' ' || c == '\t' || c == 0xc2 || c == 0xa0;
}

/* A log may start in the middle of a call record. Returns the size of its remainder, or 0. */
size_t syntax_call_tail(const char *bytes, size_t size);
