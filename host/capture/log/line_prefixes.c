#include "capture/log/line_prefixes.h"

#include "base/text.h"
#include "base/util.h"
#include "capture/log/log_line.h"

/* What follows the start of a line. */
enum sequel {
	MORE_TEXT,
	LINE_END,
	RECORD,
};

static int emit_text(struct stamps *stamps, const char *bytes, size_t size)
{
	const struct console_item item = {
		.kind = CONSOLE_TEXT, .line = stamps->line, .bytes = bytes, .size = size
	};

	stamps->text_is_open |= size != 0;
	return size ? stamps->emit(stamps->ctx, &item) : 0;
}

/* Passes on what is held, less a stamp that has no text after it or that is in mid-line. */
static int pass_start(struct stamps *stamps, enum sequel sequel)
{
	char copy[STAMP_MAX + 2];
	size_t size = stamps->size;

	/* The extra character keeps the last blanks from being trimmed. */
	memcpy(copy, stamps->start, size);
	copy[size] = '~';

	const char *clean = text_clean(copy, size + 1);
	const char *rest = stamps->after_record ? clean : log_line_skip_prefix(clean);
	size_t stamp_size = rest - clean, rest_size = strlen(rest) - (*rest != '\0');
	bool is_stamp = stamp_size && !stamps->unstamped;

	stamps->size = 0;
	stamps->start_passed = true;
	if (!stamps->after_record)
		stamps->unstamped = !stamp_size;
	if (!rest_size && sequel == RECORD && is_stamp)
		stamps->stamp_size = stamp_size;
	if (!rest_size && (stamps->after_record || (is_stamp && stamp_size == stamps->stamp_size)))
		return 0;
	if (is_stamp && stamps->text_is_open) {
		/* Only the first blank after the stamp is the terminal's. */
		for (; rest[-1] == ' ' && rest[-2] == ' '; rest--)
			rest_size++;
		return emit_text(stamps, rest, rest_size);
	}
	stamps->after_record = false;
	return emit_text(stamps, stamps->start, size);
}

static int take_text(struct stamps *stamps, const char *bytes, size_t size)
{
	size_t held = stamps->start_passed ? 0 : MIN(size, STAMP_MAX - stamps->size);
	int err = 0;

	memcpy(stamps->start + stamps->size, bytes, held);
	stamps->size += held;
	if (held == size)
		return 0;
	if (stamps->size)
		err = pass_start(stamps, MORE_TEXT);
	stamps->after_record = false;
	return err ? err : emit_text(stamps, bytes + held, size - held);
}

/* The end of a record's line is the record's own, and text that it cut into goes on. */
static int end_line(struct stamps *stamps, char ending)
{
	int err = stamps->size ? pass_start(stamps, LINE_END) : 0;
	bool text_goes_on = stamps->after_record && stamps->text_is_open;

	if (!err && !text_goes_on)
		err = emit_text(stamps, &ending, 1);
	stamps->text_is_open = text_goes_on;
	stamps->start_passed = stamps->after_record = false;
	return err;
}

static int take_lines(struct stamps *stamps, const struct console_item *item)
{
	int err = 0;

	for (size_t at = 0; !err && at < item->size; at++) {
		size_t length = text_line_length(item->bytes + at, item->size - at);

		stamps->line = item->line;
		stamps->after_cr &= !length;
		err = take_text(stamps, item->bytes + at, length);
		at += length;
		if (err || at == item->size)
			break;
		if (item->bytes[at] == '\r' || !stamps->after_cr)
			err = end_line(stamps, item->bytes[at]);
		stamps->after_cr = item->bytes[at] == '\r';
	}
	return err;
}

int stamps_feed(struct stamps *stamps, const struct console_item *item)
{
	if (item->kind == CONSOLE_TEXT)
		return take_lines(stamps, item);

	int err = stamps->size ? pass_start(stamps, RECORD) : 0;

	stamps->unstamped |= !stamps->start_passed && !stamps->after_record;
	stamps->start_passed = false;
	stamps->after_record = !item->ending_size;
	stamps->after_cr = item->bytes[item->size - 1] == '\r';
	return err ? err : stamps->emit(stamps->ctx, item);
}

int stamps_finish(struct stamps *stamps)
{
	return stamps->size ? pass_start(stamps, LINE_END) : 0;
}
