#include "capture/log/unwrap.h"

#include "base/text.h"
#include "base/util.h"
#include "capture/log/visible_text.h"

#define HEAD_CHARS      (FWTRACE_WIRE_HEAD_SIZE - 1)
#define CHECKSUM_DIGITS 4
#define TAG_CHARS       (sizeof(FWTRACE_WIRE_NOTICE_TAG) - 1)
#define SUM_KEY         FWTRACE_WIRE_KEY_SUM "="
#define SUM_CHARS       (sizeof(SUM_KEY) - 1 + CHECKSUM_DIGITS)
#define BIG_ENDIAN_WORD FWTRACE_WIRE_KEY_ORDER "=" FWTRACE_WIRE_ORDER_BIG

/* The readers return how many characters the item has, or 0 if it is not whole. */

static size_t read_call(struct visible_text *text, struct console_item *item)
{
	uint64_t callee, caller;

	if (!visible_has(text, 0, "0x"))
		return 0;

	unsigned int first = visible_hex(text, 2, 16, &callee), second;

	if (!first || !visible_has(text, 2 + first, "(0x") ||
	    !(second = visible_hex(text, 5 + first, 16, &caller)) ||
	    visible_at(text, 5 + first + second) != ')')
		return 0;

	size_t count = 6 + first + second;

	/* A blank among the digits stands where one of them was. */
	for (size_t i = 1; i < count; i++)
		if (text->chars[i].spaces && !text->chars[i].break_width &&
		    isalnum(text->chars[i].c) && text->chars[i - 1].c != '(')
			return 0;
	item->kind = CONSOLE_CALL;
	item->call = (struct call_record){ callee, caller, first, second, 0 };
	return count;
}

bool unwrap_call(const char *bytes, size_t size, struct console_item *item)
{
	struct visible_text text;

	visible_text_open(&text, bytes, size, 0, 0);
	return read_call(&text, item);
}

static uint16_t checksum_of(const struct visible_text *text, size_t count)
{
	uint16_t crc = FWTRACE_WIRE_CHECKSUM_START;

	for (size_t i = 0; i < count; i++)
		crc = console_checksum(crc, (const char *)&text->chars[i].c, 1);
	return crc;
}

/* Whether the digits at `index` are the checksum of the first `count` characters. */
static bool has_checksum(struct visible_text *text, size_t index, size_t count)
{
	uint64_t stated;

	return visible_hex(text, index, CHECKSUM_DIGITS, &stated) == CHECKSUM_DIGITS &&
	       stated == checksum_of(text, count);
}

static bool has_wire_head(struct visible_text *text, uint64_t *number)
{
	return isupper(visible_at(text, 0)) && visible_hex(text, 1, 4, number) == 4 &&
	       visible_at(text, 5) == '{';
}

static size_t read_wire_line(struct visible_text *text, struct console_item *item, char *scratch)
{
	char payload[2 * VISIBLE_MAX];
	size_t end = HEAD_CHARS, size = 0;
	uint64_t number;

	if (!has_wire_head(text, &number))
		return 0;
	for (int c; (c = visible_at(text, end)) != '}'; end++) {
		if (c == VISIBLE_END || c == '{' || end == HEAD_CHARS + CONSOLE_PAYLOAD_MAX)
			return 0;
		payload[size++] = (char)c;
	}
	if (!has_checksum(text, end + 1, end))
		return 0;
	if (text->chars[0].c == FWTRACE_WIRE_STREAM_DESCRIPTION)
		size = visible_words(text, HEAD_CHARS, end, payload);
	if (size >= CONSOLE_PAYLOAD_MAX)
		return 0;
	memcpy(scratch, payload, size);
	scratch[size] = '\0';
	item->kind = CONSOLE_WIRE_LINE;
	item->wire_line = (struct wire_line){ (char)text->chars[0].c, number, scratch, size };
	return end + 1 + CHECKSUM_DIGITS;
}

/* Digits on the next line belong to a number only if the number reached the margin. */
static size_t end_of_number(struct visible_text *text, size_t at, size_t width)
{
	for (at++; isdigit(visible_at(text, at)); at++) {
		const struct visible_char *digit = &text->chars[at];

		if (digit->spaces && (!width || digit->break_width != width))
			break;
	}
	return at;
}

/* Where a notice with no checksum ends, going by its last required key; 0 if that is not at `at`.
 */
static size_t end_by_key(struct visible_text *text, size_t at, size_t width)
{
	static const char ptr[] = FWTRACE_WIRE_KEY_PTR "=", count[] = FWTRACE_WIRE_KEY_COUNT "=";
	static const char data[] = FWTRACE_WIRE_KEY_DATA "=";
	uint64_t ignored;

	if (visible_has(text, at, ptr) && isdigit(visible_at(text, at + strlen(ptr)))) {
		at += strlen(ptr) + 1;
		return at + (visible_has(text, at, BIG_ENDIAN_WORD) ? strlen(BIG_ENDIAN_WORD) : 0);
	}
	if (visible_has(text, at, data) && visible_hex(text, at + strlen(data), 8, &ignored) == 8)
		return at + strlen(data) + 8;
	if (visible_has(text, at, count) && isdigit(visible_at(text, at + strlen(count))))
		return end_of_number(text, at + strlen(count),
				     width ? width : visible_first_break(text, at));
	return 0;
}

static size_t find_notice_end(struct visible_text *text, size_t width)
{
	size_t end = 0;

	for (size_t at = TAG_CHARS; visible_at(text, at) != VISIBLE_END; at++) {
		int c = text->chars[at].c;

		if (visible_has(text, at, SUM_KEY)) {
			bool is_ours = has_checksum(text, at + strlen(SUM_KEY), at) || at == end ||
				       !visible_first_break(text, at + 1);

			return is_ours && visible_at(text, at + SUM_CHARS - 1) != VISIBLE_END ?
				       at + SUM_CHARS :
				       end;
		}
		if (!isalnum(c) && !strchr("=_-.", c) && (end || visible_first_break(text, at + 1)))
			break;
		if (!end)
			end = end_by_key(text, at, width);
	}
	return end;
}

static size_t read_notice(struct visible_text *text, size_t width, struct console_item *item,
			  char *scratch)
{
	size_t kind = TAG_CHARS, size = 0;

	if (!visible_has(text, 0, FWTRACE_WIRE_NOTICE_TAG) || !isdigit(visible_at(text, kind)))
		return 0;

	size_t end = find_notice_end(text, width);

	if (!end)
		return 0;
	while (isdigit(text->chars[kind].c))
		scratch[size++] = (char)text->chars[kind++].c;
	scratch[size++] = ' ';
	size += visible_words(text, kind, end, scratch + size);
	while (size--)
		scratch[size] = (char)tolower((uint8_t)scratch[size]);
	item->kind = CONSOLE_NOTICE;
	item->notice = scratch;
	return end;
}

/* The start of an item that is not whole, where the first line alone is too short to show it. */
static size_t read_damaged(struct visible_text *text, struct console_item *item)
{
	uint64_t number = 0;

	if (visible_has(text, 0, FWTRACE_WIRE_NOTICE_TAG) && isdigit(visible_at(text, TAG_CHARS))) {
		item->kind = CONSOLE_NOTICE;
		item->notice = "";
		return TAG_CHARS + 1;
	}
	if (visible_has(text, 0, "0x")) {
		item->kind = CONSOLE_CUT_CALL;
		return visible_at(text, 2) != VISIBLE_END && visible_first_break(text, 3) ? 2 : 0;
	}

	bool has_head = has_wire_head(text, &number);
	size_t count = has_head ? HEAD_CHARS : 1 + visible_hex(text, 1, 4, &number);

	if (!has_head &&
	    (count < 3 || !isupper(text->chars[0].c) || !isdigit(text->chars[1].c) ||
	     (visible_at(text, count) != VISIBLE_END && !text->chars[count].break_width)))
		return 0;
	item->kind = CONSOLE_BAD_WIRE_LINE;
	item->wire_line = (struct wire_line){ (char)text->chars[0].c, number, "", 0 };
	return count;
}

static size_t read_whole(struct visible_text *text, const struct wrap_context *context,
			 struct console_item *item, char *scratch)
{
	size_t count = read_call(text, item);

	if (count) {
		size_t width = visible_first_break(text, count);

		/* If a longer item has just fitted on a line, these are halves of two records. */
		return width && width < MIN(context->whole_size, count + 1) ? 0 : count;
	}
	count = read_wire_line(text, item, scratch);
	return count ? count : read_notice(text, context->width, item, scratch);
}

/* The rest of a notice's line belongs to the notice. */
static size_t end_of_line(const char *bytes, size_t size, size_t at)
{
	size_t length = text_line_length(bytes + at, size - at);
	const char *next = memchr(bytes + at, FWTRACE_WIRE_PREFIX, length);

	return next ? (size_t)(next - bytes) : at + length;
}

enum syntax_result unwrap_item(const char *bytes, size_t size, struct wrap_context *context,
			       enum syntax_result on_one_line, struct console_item *item,
			       char scratch[ITEM_SIZE_MAX + 1])
{
	bool may_wait = !context->at_end && size < ITEM_SIZE_MAX;
	struct visible_text text;
	struct console_item found;
	size_t count = 0;

	/* The second try is for a logger that gave each line the prefix that the first one has. */
	for (size_t indent = 0; !count; indent = context->column) {
		visible_text_open(&text, bytes, size, context->column, indent);
		count = read_whole(&text, context, &found, scratch);
		if (text.ran_out && may_wait)
			return SYNTAX_NEED_MORE;
		if (indent == context->column)
			break;
	}
	if (count && visible_first_break(&text, count))
		context->width = visible_first_break(&text, count);
	if (!count && on_one_line == SYNTAX_TEXT) {
		visible_text_open(&text, bytes, size, context->column, 0);
		count = read_damaged(&text, &found);
	}
	if (!count)
		return on_one_line;
	found.size = text.chars[count - 1].end;
	if (found.kind == CONSOLE_NOTICE)
		found.size = end_of_line(bytes, text.size, found.size);
	*item = found;
	return SYNTAX_ITEM;
}
