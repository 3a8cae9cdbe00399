#include "capture/log/syntax.h"

#include <ctype.h>

#include "base/ansi_escape.h"
#include "base/util.h"

#define END (-1)

/* Reads characters in upper case, past the NULs and escape sequences that terminals mix in. */
struct reader {
	const char *at, *end;
	const char *after; /* the character that peek() saw */
	bool ran_out;      /* peek() has reached the end */
};

/* A stray ESC must not hide the next item, so a '~' is skipped only as the last byte of a CSI. */
const char *syntax_skip_escapes(const char *p, const char *end)
{
	enum ansi_state state = ANSI_TEXT;

	while (p < end && (*p != FWTRACE_WIRE_PREFIX || state == ANSI_CSI) &&
	       (ansi_escape_feed(&state, *p) || !*p))
		p++;
	return p;
}

static int peek(struct reader *r)
{
	const char *p = r->at;

	if (unlikely(p < r->end && (!*p || *p == ANSI_ESC)))
		p = syntax_skip_escapes(p, r->end);
	if (p == r->end) {
		r->ran_out = true;
		return END;
	}
	r->after = p + 1;
	return toupper((unsigned char)*p);
}

static bool accept(struct reader *r, const char *expected)
{
	for (; *expected; expected++) {
		if (peek(r) != (unsigned char)*expected)
			return false;
		r->at = r->after;
	}
	return true;
}

static bool skip_blanks(struct reader *r)
{
	const char *from = r->at;

	while (syntax_is_blank(peek(r)))
		r->at = r->after;
	return r->at != from;
}

static bool ends_item(int c)
{
	return c == END || c == '\r' || c == '\n' || c == FWTRACE_WIRE_PREFIX;
}

static unsigned int take_hex(struct reader *r, unsigned int max, uint64_t *value)
{
	unsigned int digits = 0;
	int digit;

	for (*value = 0; digits < max && (digit = hex_digit(peek(r))) >= 0; digits++) {
		*value = *value << 4 | digit;
		r->at = r->after;
	}
	return digits;
}

static bool is_address(unsigned int digits)
{
	return digits == 8 || digits == 16;
}

static bool parse_call(struct reader *r, struct console_item *item)
{
	unsigned int digits = take_hex(r, 17, &item->call.callee);
	struct reader after_callee = *r;

	item->call.digits = digits;
	item->kind = CONSOLE_CUT_CALL;
	skip_blanks(r);
	if (!accept(r, "(")) {
		/* "mask & ~0xff is" is only text. */
		bool cut = digits && (ends_item(peek(r)) || is_address(digits));

		r->at = after_callee.at;
		return cut;
	}
	skip_blanks(r);
	if (accept(r, "0X")) {
		bool whole = is_address(take_hex(r, 17, &item->call.caller)) && is_address(digits);

		skip_blanks(r);
		if (accept(r, ")") && whole)
			item->kind = CONSOLE_CALL;
	}
	return true;
}

/* Copies up to the end of the item or `closer`, with each run of blanks as one space. */
static size_t take_words(struct reader *r, int closer, char *words)
{
	size_t size = 0;

	for (;;) {
		bool blank = skip_blanks(r);
		int c = peek(r);

		if (ends_item(c) || c == closer)
			break;
		if (blank && size)
			words[size++] = ' ';
		words[size++] = (char)c;
		r->at = r->after;
	}
	words[size] = '\0';
	return size;
}

static bool parse_notice(struct reader *r, struct console_item *item, char *scratch)
{
	if (!skip_blanks(r))
		return false;
	for (size_t i = take_words(r, END, scratch); i--;)
		scratch[i] = (char)tolower((unsigned char)scratch[i]);
	item->kind = CONSOLE_NOTICE;
	item->notice = scratch;
	return true;
}

static bool parse_wire_line(struct reader *r, struct console_item *item, char *scratch)
{
	char head[6] = { (char)peek(r), [5] = '{' };
	uint64_t number, checksum;

	if (!isupper((unsigned char)head[0]))
		return false;
	r->at = r->after;
	if (take_hex(r, 4, &number) != 4 || !accept(r, "{"))
		return false;
	for (int i = 0; i < 4; i++)
		head[1 + i] = "0123456789ABCDEF"[number >> (12 - 4 * i) & 15];

	size_t size = take_words(r, '}', scratch);
	bool good =
		accept(r, "}") && take_hex(r, 4, &checksum) == 4 && size < CONSOLE_PAYLOAD_MAX &&
		checksum == console_checksum(console_checksum(FWTRACE_WIRE_CHECKSUM_START, head, 6),
					     scratch, size);

	item->kind = good ? CONSOLE_WIRE_LINE : CONSOLE_BAD_WIRE_LINE;
	item->wire_line =
		(struct wire_line){ head[0], number, good ? scratch : "", good ? size : 0 };
	return true;
}

enum syntax_result syntax_parse(const char *bytes, size_t size, bool at_end,
				struct console_item *item, char scratch[ITEM_SIZE_MAX + 1])
{
	struct reader r = { .at = bytes + 1, .end = bytes + MIN(size, ITEM_SIZE_MAX) };
	bool found;

	if (peek(&r) == '0') {
		found = accept(&r, "0X") && parse_call(&r, item);
	} else if (accept(&r, "FWTRACE")) {
		found = parse_notice(&r, item, scratch);
	} else {
		r.at = bytes + 1;
		found = parse_wire_line(&r, item, scratch);
	}
	if (r.ran_out && !at_end && size < ITEM_SIZE_MAX)
		return SYNTAX_NEED_MORE;
	item->size = r.at - bytes;
	return found ? SYNTAX_ITEM : SYNTAX_TEXT;
}

size_t syntax_call_tail(const char *bytes, size_t size)
{
	struct reader r = { .at = bytes, .end = bytes + MIN(size, ITEM_SIZE_MAX) };
	uint64_t ignored;

	take_hex(&r, 16, &ignored);
	if (accept(&r, "X"))
		take_hex(&r, 16, &ignored);
	if (accept(&r, "(0X") && is_address(take_hex(&r, 16, &ignored)) && accept(&r, ")"))
		return r.at - bytes;
	return 0;
}
