/* Reads text as UTF-8: UTF-16 and UTF-32 are converted, and a byte-order mark is dropped. */
#pragma once

#include <iconv.h>

#include "base/input.h"

/* Longer lines are cut to this, so that no input can exhaust memory. */
#define TEXT_LINE_MAX 65536

#define BLANKS              " \t"
#define UTF8_NO_BREAK_SPACE "\xc2\xa0"
#define UTF8_REPLACEMENT    "\xef\xbf\xbd" /* U+FFFD */
#define UTF8_SIZE_MAX       4

struct text_encoding {
	unsigned int unit; /* bytes in a code unit: 1, 2 or 4 */
	bool big_endian;
	unsigned int bom_size; /* of the byte-order mark; 0 if there is none */
};

struct text {
	struct input *input;
	struct text_encoding encoding;
	uint64_t line_number; /* of the line that text_line() last gave, from 1 */

	iconv_t converter;
	char *converted, *line;
	const char *rest;
	size_t rest_size;
	bool after_cr;
};

/* Guesses from the start of a file. Power-on noise that looks like a BOM does not mislead it. */
struct text_encoding text_detect(const uint8_t *bytes, size_t size);

int text_open(struct text *text, struct input *input);
void text_close(struct text *text);

/* The next piece, with only its encoding changed. Returns its size; 0 at the end. */
ssize_t text_next(struct text *text, const char **piece);

/*
 * The next line, after text_clean(); CR, LF and CRLF all end one. The caller may change it.
 * Returns 1, or 0 at the end.
 */
int text_line(struct text *text, char **line);

/*
 * Removes NULs, terminal escape sequences and stray byte-order marks, turns no-break spaces into
 * spaces and trims both ends, in place. line[size] must be writable. Returns the new start.
 */
char *text_clean(char *line, size_t size);

/* How many bytes come before the first CR or LF; `size` if there is none. */
size_t text_line_length(const char *text, size_t size);

/* False unless the whole text is a number up to `max`, with no sign or blanks. */
bool text_to_number(const char *text, int base, uint64_t max, uint64_t *value);

/* The size of the character at `bytes`: 0 if it goes on past `size`, -1 if it is not UTF-8. */
int utf8_character_size(const uint8_t *bytes, size_t size);

/* Whether a valid character is one of the controls U+0080 to U+009F. */
static inline bool utf8_is_c1_control(const uint8_t *bytes)
{
	return bytes[0] == 0xc2 && bytes[1] < 0xa0;
}

/*
 * Like strcasestr(), but a space in `phrase` matches any run of blanks, and `end` is set to the end
 * of the match. The first word of `phrase` must contain a B, a b, a k or an underscore.
 */
const char *text_find_phrase(const char *text, const char *phrase, const char **end);
