/* The visible characters of an item in upper case, read on demand across line breaks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VISIBLE_MAX 256
#define VISIBLE_END (-1)

struct visible_char {
	uint8_t c;
	uint16_t spaces;      /* bytes of blanks and line endings just before it */
	uint16_t break_width; /* if a line ended there, its width; else 0 */
	uint16_t end;         /* the offset after it */
};

struct visible_text {
	const char *bytes; /* they start with the item's '~', which is not one of the characters */
	size_t size, column;
	size_t indent; /* bytes to skip after each break: a logger's prefix */

	size_t at, line_start, count;
	bool has_ended, ran_out; /* the second: at the end of the bytes, rather than of the item */
	struct visible_char chars[VISIBLE_MAX];
};

void visible_text_open(struct visible_text *text, const char *bytes, size_t size, size_t column,
		       size_t indent);
/* Character number `index`, or VISIBLE_END from the next '~' on. */
int visible_at(struct visible_text *text, size_t index);
bool visible_has(struct visible_text *text, size_t index, const char *expected);
/* Reads up to `max` hex digits, and returns their count. */
unsigned int visible_hex(struct visible_text *text, size_t index, unsigned int max,
			 uint64_t *value);
/* The width of the first line that ends among the first `count` characters, or 0. */
size_t visible_first_break(const struct visible_text *text, size_t count);

/*
 * Writes characters `from` to `to`, which are words such as KEY=VALUE, one space apart. A wrap may
 * add or swallow a blank, so at a line break the keys decide where a word starts. Returns the size.
 */
size_t visible_words(struct visible_text *text, size_t from, size_t to, char *words);
