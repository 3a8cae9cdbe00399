#include "capture/log/console.h"

#include "base/text.h"
#include "capture/log/console_fast.h"
#include "capture/log/syntax.h"

#define WINDOW_SIZE (2 * INPUT_BUFFER_SIZE + ITEM_SIZE_MAX)

struct scanner {
	console_item_fn *emit;
	void *ctx;
	struct console_item item;
	uint64_t line;
	bool started, after_cr;
	struct checksum_tables checksums;
	char scratch[ITEM_SIZE_MAX + 1];
	/* What the last piece left unfinished, then the new piece. */
	char window[WINDOW_SIZE];
};

static int emit_text(struct scanner *s, const char *bytes, size_t size)
{
	s->item.kind = CONSOLE_TEXT;
	s->item.line = s->line;
	s->item.bytes = bytes;
	s->item.size = size;
	s->item.ending_size = 0;
	for (size_t i = 0; i < size; i++) {
		size_t length = text_line_length(bytes + i, size - i);

		i += length;
		s->line += i < size && (bytes[i] == '\r' || length || !s->after_cr);
		s->after_cr = i < size && bytes[i] == '\r';
	}
	return s->emit(s->ctx, &s->item);
}

/* Emits the item just parsed, with its line ending if that has arrived. */
static inline int emit_item(struct scanner *s, const char *at, const char *end)
{
	const char *ending = at + s->item.size, *next = ending;

	next += next < end && *next == '\r';
	next += next < end && *next == '\n';
	s->item.bytes = at;
	s->item.size = next - at;
	s->item.ending_size = next - ending;
	s->item.line = s->line;
	s->line += next != ending;
	s->after_cr = next[-1] == '\r';
	return s->emit(s->ctx, &s->item);
}

/* Where the next item may start. Of a row of tildes, only the last can start one. */
static const char *end_of_text(const char *text, const char *end)
{
	const char *tilde = memchr(text + 1, FWTRACE_WIRE_PREFIX, end - text - 1);

	while (tilde && tilde + 1 < end && tilde[1] == FWTRACE_WIRE_PREFIX)
		tilde++;
	return tilde ? tilde : end;
}

/* Emits all that is complete, and leaves `*cursor` at the rest. */
static int scan_window(struct scanner *s, const char **cursor, const char *end, bool at_end)
{
	const char *at = *cursor;
	int err = 0;

	for (; !err && at < end; at += s->item.size) {
		enum syntax_result result = SYNTAX_TEXT;

		if (likely(parse_plain_call(at, end - at, &s->item))) {
			result = SYNTAX_ITEM;
		} else if (*at == FWTRACE_WIRE_PREFIX) {
			result = parse_plain_wire_line(&s->checksums, at, end - at, &s->item,
						       s->scratch) ?
					 SYNTAX_ITEM :
					 syntax_parse(at, end - at, at_end, &s->item, s->scratch);
		} else if (!s->started && (s->item.size = syntax_call_tail(at, end - at))) {
			s->item.kind = CONSOLE_CUT_CALL;
			result = SYNTAX_ITEM;
		}
		s->started = true;
		if (result == SYNTAX_NEED_MORE)
			break;
		if (result == SYNTAX_ITEM) {
			err = emit_item(s, at, end);
		} else {
			err = emit_text(s, at, end_of_text(at, end) - at);
		}
	}
	*cursor = at;
	return err;
}

static int scan_text(struct scanner *s, struct text *text)
{
	size_t held = 0;

	for (;;) {
		const char *piece, *rest = s->window;
		ssize_t size = text_next(text, &piece);

		if (size < 0)
			return (int)size;
		if (size)
			memcpy(s->window + held, piece, size);
		held += size;

		int err = scan_window(s, &rest, s->window + held, !size);

		if (err || !size)
			return err;
		held -= rest - s->window;
		memmove(s->window, rest, held);
	}
}

int console_scan(struct input *input, console_item_fn *emit, void *ctx)
{
	struct scanner *s = calloc(1, sizeof(*s));
	struct text text;

	if (!s)
		return diag_no_memory(input->diag);
	s->emit = emit;
	s->ctx = ctx;
	s->line = 1;
	checksum_tables_fill(&s->checksums);

	int err = text_open(&text, input);

	if (!err)
		err = scan_text(s, &text);
	text_close(&text);
	free(s);
	return err;
}
