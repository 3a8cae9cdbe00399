#include "capture/log/hex_line.h"

#include <ctype.h>

#include "base/text.h"
#include "base/util.h"
#include "capture/dispatcher.h"

#define SEPARATORS " \t,"
/* What may close a list of words, as in C, Python or a memory initialisation file. */
#define TERMINATORS ";})]"
/* How many words of other text may stand before an address. */
#define PREFIX_WORDS_MAX 10
/* How many words of the column of characters may happen to look like groups. */
#define LOOKALIKES_MAX 3

struct number {
	const char *digits, *end;
	size_t length;
	bool has_0x;
};

static inline struct number read_number(const char *text)
{
	struct number number = { .has_0x = text[0] == '0' && (text[1] | 0x20) == 'x' };

	number.digits = text + 2 * number.has_0x;
	number.length = hex_run_length(number.digits);
	number.end = number.digits + number.length;
	return number;
}

/* Whether `column` is how the bytes look as characters. Spaces and case may have changed. */
static bool column_shows(const char *column, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		int shown = bytes[i] >= ' ' && bytes[i] < 0x7f ? bytes[i] : '.';

		while (*column == ' ' || *column == '\t')
			column++;
		if (shown == ' ')
			continue;
		if (shown != *column && tolower(shown) != tolower((uint8_t)*column))
			return false;
		column++;
	}
	column += strspn(column, BLANKS);
	return !*column || !strcmp(column, "|") || !strcmp(column, "<");
}

static bool delimited_column_shows(const char *column, const uint8_t *bytes, size_t size)
{
	return column_shows(column, bytes, size) ||
	       ((*column == '|' || *column == '>') && column_shows(column + 1, bytes, size));
}

/* Cuts the line to `size` bytes if `column` shows those, and learns their order from it. */
static bool accept_column(struct hex_line *line, size_t size, const char *column)
{
	if (!*column)
		return false;

	bool as_bytes = delimited_column_shows(column, line->bytes, size);

	reverse_groups(line->bytes, size, line->group_size);

	bool as_numbers = delimited_column_shows(column, line->bytes, size);

	reverse_groups(line->bytes, size, line->group_size);
	if (!as_bytes && !as_numbers)
		return false;
	line->has_column = true;
	line->order_is_proven = as_bytes != as_numbers;
	if (line->order_is_proven)
		line->order = as_bytes ? HEX_ORDER_BYTES : HEX_ORDER_NUMBERS;
	line->size = size;
	return true;
}

static bool ends_list(const struct hex_line *line, const char *text)
{
	return !line->has_address && !text[strspn(text, SEPARATORS TERMINATORS)];
}

static void read_groups(const char *text, struct hex_line *line)
{
	/* Where the text stood, and how many bytes there were, after the last few groups. */
	struct {
		const char *rest;
		size_t size;
	} after[LOOKALIKES_MAX + 1];
	size_t width = read_number(text).length, groups = 0;

	line->group_size = width / 2;
	line->size = 0;
	for (bool is_short = false; !is_short;) {
		struct number group = read_number(text);

		if (!group.length || group.length % 2 || group.length > width ||
		    (*group.end && !strchr(SEPARATORS, *group.end) && !ends_list(line, group.end)))
			break;
		for (const char *pair = group.digits; pair < group.end; pair += 2)
			line->bytes[line->size++] = hex_value(pair[0]) * 16 + hex_value(pair[1]);
		is_short = group.length < width;
		text = group.end + strspn(group.end, SEPARATORS);
		/* A comma may also be the first character of the column. */
		after[groups % ARRAY_SIZE(after)].rest = group.end + strspn(group.end, BLANKS);
		after[groups++ % ARRAY_SIZE(after)].size = line->size;
	}
	line->is_whole = !*text || ends_list(line, text);
	for (size_t back = 1; line->has_address && back <= MIN(groups, ARRAY_SIZE(after)); back++) {
		size_t i = (groups - back) % ARRAY_SIZE(after);

		if (accept_column(line, after[i].size, after[i].rest)) {
			line->is_whole = true;
			return;
		}
	}
	if (!line->is_whole && line->size)
		line->size -= line->size % line->group_size;
}

static bool is_group_width(size_t digits)
{
	return digits == 2 || digits == 4 || digits == 8 || digits == 16;
}

static bool parse_addressed(const char *text, bool after_text, struct hex_line *line)
{
	struct number address = read_number(text);

	if (address.length < (address.has_0x ? 1 : 4) || address.length > 16)
		return false;
	text = address.end + strspn(address.end, BLANKS);
	/* GDB names the symbol. */
	if (*text == '<' && strstr(text, ">:"))
		text = strstr(text, ">:") + 1;

	bool has_separator = *text && strchr(":=|", *text);

	text += has_separator;
	text += strspn(text, BLANKS);

	struct number first = read_number(text);

	/* With no ':', '=' or '|' after it, an address is known only by its width or the column. */
	bool needs_column =
		!has_separator && (address.length < 6 || address.length == first.length);

	if (!has_separator && (!is_group_width(first.length) || (needs_column && address.has_0x) ||
			       (after_text && (needs_column || first.length > 2))))
		return false;
	if (after_text && address.length < 4)
		return false;
	line->has_address = true;
	line->address = strtoull(address.digits, NULL, 16);
	/* Of the tools that print pairs of bytes, only xxd leaves them in order. */
	line->order = !is_group_width(first.length) ||
				      (first.length == 4 && has_separator && !address.has_0x) ?
			      HEX_ORDER_BYTES :
			      HEX_ORDER_NUMBERS;
	read_groups(text, line);
	return line->size && (line->has_column || !needs_column);
}

static bool parse_bare(const char *text, struct hex_line *line)
{
	struct number first = read_number(text);
	bool is_alone = !*first.end && !first.has_0x;

	line->has_address = false;
	read_groups(text, line);
	line->order = is_group_width(first.length) && !(is_alone && first.length != 8) ?
			      HEX_ORDER_NUMBERS :
			      HEX_ORDER_BYTES;
	if (line->order == HEX_ORDER_BYTES)
		line->group_size = 0;
	return line->size && line->is_whole;
}

bool hex_line_parse(const char *text, struct hex_line *line)
{
	const char *word = text;

	line->has_column = line->order_is_proven = false;
	if (parse_addressed(text, false, line) || parse_bare(text, line))
		return true;
	for (int words = 0; words < PREFIX_WORDS_MAX && *word; words++) {
		/* The colon is for a prefix such as TRACE32's SD:20000000. */
		word += strcspn(word, BLANKS ":");
		word += strspn(word, BLANKS ":");
		if (parse_addressed(word, true, line))
			return true;
	}
	return false;
}
