#include "capture/log/visible_text.h"

#include "base/util.h"
#include "capture/log/syntax.h"

void visible_text_open(struct visible_text *text, const char *bytes, size_t size, size_t column,
		       size_t indent)
{
	text->bytes = bytes;
	text->size = MIN(size, ITEM_SIZE_MAX);
	text->column = column;
	text->indent = indent;
	text->at = 1;
	text->line_start = text->count = 0;
	text->has_ended = text->ran_out = false;
}

static void read_character(struct visible_text *text)
{
	struct visible_char next = { 0 };
	size_t prefix_end = 0;

	for (;; text->at++) {
		text->at = syntax_skip_escapes(text->bytes + text->at, text->bytes + text->size) -
			   text->bytes;
		text->ran_out = text->at == text->size;
		if (text->ran_out || text->bytes[text->at] == FWTRACE_WIRE_PREFIX) {
			text->has_ended = true;
			return;
		}

		uint8_t c = text->bytes[text->at];

		if (c == '\r' || c == '\n') {
			if (!next.break_width)
				next.break_width =
					MIN(text->at - text->line_start + text->column, UINT16_MAX);
			text->column = 0;
			text->line_start = text->at + 1;
			prefix_end = text->line_start + text->indent;
		} else if (text->at < prefix_end) {
			continue;
		} else if (!syntax_is_blank(c)) {
			next.c = toupper(c);
			next.end = ++text->at;
			text->chars[text->count++] = next;
			return;
		}
		next.spaces++;
	}
}

int visible_at(struct visible_text *text, size_t index)
{
	while (index >= text->count && text->count < VISIBLE_MAX && !text->has_ended)
		read_character(text);
	return index < text->count ? text->chars[index].c : VISIBLE_END;
}

bool visible_has(struct visible_text *text, size_t index, const char *expected)
{
	for (; *expected; expected++)
		if (visible_at(text, index++) != toupper((uint8_t)*expected))
			return false;
	return true;
}

unsigned int visible_hex(struct visible_text *text, size_t index, unsigned int max, uint64_t *value)
{
	unsigned int digits = 0;
	int digit;

	for (*value = 0; digits < max && (digit = hex_digit(visible_at(text, index + digits))) >= 0;
	     digits++)
		*value = *value << 4 | digit;
	return digits;
}

size_t visible_first_break(const struct visible_text *text, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text->chars[i].break_width)
			return text->chars[i].break_width;
	return 0;
}

static bool starts_known_key(struct visible_text *text, size_t index)
{
	/* Those of notices, then those of a dump's description; the last two begin register names.
	 */
	static const char *const keys[] = {
		"id=",     "hook=",      "code=", "data=",  "ptr=",       "order=",
		"count=",  "sum=",       "dump=", "size=",  "formatted=", "wrapped=",
		"filled=", "unflushed=", "sink=", "cause=", "protocol=",  "profile=",
		"core=",   "offset=",    "trc",   "etm",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (visible_has(text, index, keys[i]))
			return true;
	return false;
}

/*
 * Characters `from` to `to` are a value and then a key. Returns the line break at which the key
 * starts, or 0. For a key that is not known, that is the break with the most blanks.
 */
static size_t find_key(struct visible_text *text, size_t from, size_t to)
{
	size_t best = 0;

	for (size_t i = from + 1; i < to; i++)
		if (text->chars[i].spaces && !text->chars[i].break_width)
			return 0;
	for (size_t i = from + 1; i < to; i++) {
		if (!text->chars[i].break_width)
			continue;
		if (starts_known_key(text, i))
			return i;
		if (!best || text->chars[i].spaces > text->chars[best].spaces)
			best = i;
	}
	return best;
}

size_t visible_words(struct visible_text *text, size_t from, size_t to, char *words)
{
	bool starts_word[VISIBLE_MAX] = { false };
	size_t size = 0, value = from;

	for (size_t i = from; i < to; i++) {
		if (text->chars[i].c == '=') {
			starts_word[find_key(text, value, i)] = true;
			value = i + 1;
		}
	}
	/* The last word of a dump's description has no value. */
	if (value + 3 < to && visible_has(text, to - 3, "end"))
		starts_word[to - 3] = text->chars[to - 3].break_width;
	for (size_t i = from; i < to; i++) {
		const struct visible_char *next = &text->chars[i];

		if (i > from && (starts_word[i] || (next->spaces && !next->break_width)))
			words[size++] = ' ';
		words[size++] = (char)next->c;
	}
	words[size] = '\0';
	return size;
}
