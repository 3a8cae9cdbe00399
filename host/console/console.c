#include "console/console.h"

#include "base/text.h"
#include "base/util.h"
#include "console/syntax.h"

#define WINDOW_SIZE      (2 * INPUT_BUFFER_SIZE + ITEM_SIZE_MAX)
#define PLAIN_CALL_SIZE  (sizeof("~0x01234567(0x01234567)") - 1)
#define EACH_BYTE(value) (0x0101010101010101u * (value))

struct scanner {
	console_item_fn *emit;
	void *ctx;
	struct console_item item;
	uint64_t line;
	bool started, after_cr;
	char scratch[ITEM_SIZE_MAX + 1];
	/* What the last piece left unfinished, then the new piece. */
	char window[WINDOW_SIZE];
};

/* Eight hex digits at once. */
static inline bool parse_hex8(const char *text, uint64_t *value)
{
	uint64_t chars = read_le64((const uint8_t *)text), lower = chars | EACH_BYTE(0x20);
	uint64_t digits = (chars + EACH_BYTE(0x80 - '0')) & ~(chars + EACH_BYTE(0x7f - '9'));
	uint64_t letters = (lower + EACH_BYTE(0x80 - 'a')) & ~(lower + EACH_BYTE(0x7f - 'f'));
	uint64_t n = (chars & EACH_BYTE(0x0f)) + (chars >> 6 & EACH_BYTE(1)) * 9;

	n = (n << 4 | n >> 8) & 0x00ff00ff00ff00ff;
	n = (n << 8 | n >> 16) & 0x0000ffff0000ffff;
	*value = (n << 16 | n >> 32) & 0xffffffff;
	return ((digits | letters) & ~chars & EACH_BYTE(0x80)) == EACH_BYTE(0x80);
}

/* The fast path: a 32-bit record exactly as the runtime prints it. */
static inline bool parse_plain_call(const char *at, size_t size, struct console_item *item)
{
	if (size < PLAIN_CALL_SIZE || memcmp(at, "~0x", 3) || memcmp(at + 11, "(0x", 3) ||
	    at[22] != ')' || !parse_hex8(at + 3, &item->call.callee) ||
	    !parse_hex8(at + 14, &item->call.caller))
		return false;
	item->kind = CONSOLE_CALL;
	item->size = PLAIN_CALL_SIZE;
	item->call.digits = 8;
	return true;
}

static int emit_text(struct scanner *s, const char *bytes, size_t size)
{
	s->item.kind = CONSOLE_TEXT;
	s->item.line = s->line;
	s->item.bytes = bytes;
	s->item.size = size;
	s->item.ending_size = 0;
	for (size_t i = 0; i < size; i++) {
		s->line += bytes[i] == '\r' || (bytes[i] == '\n' && !s->after_cr);
		s->after_cr = bytes[i] == '\r';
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

/* Emits all that is complete, and leaves `*cursor` at the rest. */
static int scan_window(struct scanner *s, const char **cursor, const char *end, bool at_end)
{
	const char *at = *cursor;
	int err = 0;

	for (; !err && at < end; at += s->item.size) {
		enum syntax_result result = SYNTAX_TEXT;

		if (likely(parse_plain_call(at, end - at, &s->item))) {
			result = SYNTAX_ITEM;
		} else if (*at == '~') {
			result = syntax_parse(at, end - at, at_end, &s->item, s->scratch);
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
			const char *next = memchr(at + 1, '~', end - at - 1);

			err = emit_text(s, at, (next ? next : end) - at);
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

	int err = text_open(&text, input);

	if (!err)
		err = scan_text(s, &text);
	text_close(&text);
	free(s);
	return err;
}
