#include "capture/log/line_prefixes.h"

#include "base/text.h"
#include "base/util.h"

/* What follows the start of a line. */
enum after_start {
	MORE_TEXT,
	LINE_END,
	RECORD,
};

/* 12:00:01.250 or 2024-05-01T12:00:01Z, and the arrow that some terminals add. */
static bool is_timestamp(const char *word, size_t length)
{
	if (length == 2 && !strncmp(word, "->", 2))
		return true;
	return length >= 5 && strspn(word, "0123456789:.,-+/TZtz") >= length &&
	       strcspn(word, ":.-/") < length - 1;
}

const char *line_prefix_skip(const char *text)
{
	const char *after_syslog;

	if (text_find_phrase(text, "kernel: ", &after_syslog))
		text = after_syslog;
	for (;;) {
		text += strspn(text, BLANKS);

		size_t word = strcspn(text, BLANKS);
		const char *close = *text == '[' ? strchr(text, ']') :
				    *text == '<' ? strchr(text, '>') :
						   NULL;

		if (close)
			text = close + 1;
		else if (is_timestamp(text, word))
			text += word;
		else
			return text;
	}
}

size_t line_without_spelt_ending(const char *text, size_t size)
{
	static const char *const spellings[] = { "#015", "#012", "^M",   "^J",
						 "\\r",  "\\n",  "<CR>", "<LF>" };

	for (size_t i = 0; i < ARRAY_SIZE(spellings);) {
		size_t length = strlen(spellings[i]);

		if (size >= length && !memcmp(text + size - length, spellings[i], length)) {
			size -= length;
			i = 0;
		} else {
			i++;
		}
	}
	return size;
}

static int emit_text(struct line_prefixes *prefixes, const char *bytes, size_t size)
{
	const struct console_item item = {
		.kind = CONSOLE_TEXT, .line = prefixes->line, .bytes = bytes, .size = size
	};

	prefixes->text_is_open |= size != 0;
	return size ? prefixes->emit(prefixes->ctx, &item) : 0;
}

/* Emits the held start of a line. Drops a prefix that is alone, or that splits a line of text. */
static int pass_start(struct line_prefixes *prefixes, enum after_start next)
{
	char copy[LINE_PREFIX_MAX + 2];
	size_t size = prefixes->size;

	/* An extra control character survives text_clean(), and keeps it from trimming blanks. */
	memcpy(copy, prefixes->start, size);
	copy[size] = '\1';

	const char *clean = text_clean(copy, size + 1);
	const char *rest = prefixes->after_record ? clean : line_prefix_skip(clean);
	size_t prefix_size = rest - clean, rest_size = strlen(rest) - (*rest != '\0');
	bool is_prefix = prefix_size && !prefixes->unprefixed;

	if (prefixes->after_record)
		rest_size = line_without_spelt_ending(rest, rest_size);
	prefixes->size = 0;
	prefixes->start_passed = true;
	if (!prefixes->after_record)
		prefixes->unprefixed = !prefix_size;
	if (!rest_size && next == RECORD && is_prefix)
		prefixes->prefix_size = prefix_size;
	if (!rest_size &&
	    (prefixes->after_record || (is_prefix && prefix_size == prefixes->prefix_size)))
		return 0;
	if (is_prefix && prefixes->text_is_open) {
		/* Only the first blank after the prefix is the terminal's. */
		for (; rest[-1] == ' ' && rest[-2] == ' '; rest--)
			rest_size++;
		return emit_text(prefixes, rest, rest_size);
	}
	prefixes->after_record = false;
	return emit_text(prefixes, prefixes->start, size);
}

static int take_text(struct line_prefixes *prefixes, const char *bytes, size_t size)
{
	size_t held = prefixes->start_passed ? 0 : MIN(size, LINE_PREFIX_MAX - prefixes->size);
	int err = 0;

	memcpy(prefixes->start + prefixes->size, bytes, held);
	prefixes->size += held;
	if (held == size)
		return 0;
	if (prefixes->size)
		err = pass_start(prefixes, MORE_TEXT);
	prefixes->after_record = false;
	return err ? err : emit_text(prefixes, bytes + held, size - held);
}

/* A line ending after a record belongs to the record: text that it interrupted continues. */
static int end_line(struct line_prefixes *prefixes, char ending)
{
	int err = prefixes->size ? pass_start(prefixes, LINE_END) : 0;
	bool text_goes_on = prefixes->after_record && prefixes->text_is_open;

	if (!err && !text_goes_on)
		err = emit_text(prefixes, &ending, 1);
	prefixes->text_is_open = text_goes_on;
	prefixes->start_passed = prefixes->after_record = false;
	return err;
}

static int take_lines(struct line_prefixes *prefixes, const struct console_item *item)
{
	int err = 0;

	for (size_t at = 0; !err && at < item->size; at++) {
		size_t length = text_line_length(item->bytes + at, item->size - at);

		prefixes->line = item->line;
		prefixes->after_cr &= !length;
		err = take_text(prefixes, item->bytes + at, length);
		at += length;
		if (err || at == item->size)
			break;
		if (item->bytes[at] == '\r' || !prefixes->after_cr)
			err = end_line(prefixes, item->bytes[at]);
		prefixes->after_cr = item->bytes[at] == '\r';
	}
	return err;
}

int line_prefixes_feed(struct line_prefixes *prefixes, const struct console_item *item)
{
	if (item->kind == CONSOLE_TEXT)
		return take_lines(prefixes, item);
	if (!item->size)
		return prefixes->emit(prefixes->ctx, item);

	int err = prefixes->size ? pass_start(prefixes, RECORD) : 0;

	prefixes->unprefixed |= !prefixes->start_passed && !prefixes->after_record;
	prefixes->start_passed = false;
	prefixes->after_record = !item->ending_size;
	prefixes->after_cr = item->bytes[item->size - 1] == '\r';
	return err ? err : prefixes->emit(prefixes->ctx, item);
}

int line_prefixes_finish(struct line_prefixes *prefixes)
{
	return prefixes->size ? pass_start(prefixes, LINE_END) : 0;
}
