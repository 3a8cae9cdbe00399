#include "capture/log/console.h"

#include "base/text.h"
#include "capture/log/binary_unit.h"
#include "capture/log/call_run.h"
#include "capture/log/console_fast.h"
#include "capture/log/escaping.h"
#include "capture/log/padding.h"
#include "capture/log/remnants.h"
#include "capture/log/unwrap.h"

#define WINDOW_SIZE (2 * INPUT_BUFFER_SIZE + ITEM_SIZE_MAX)

/* How long a live log may take over a line that could continue an item; longer once it has wrapped.
 */
#define NEXT_LINE_MS         200
#define NEXT_WRAPPED_LINE_MS 2000

struct scanner {
	struct input *input;
	console_item_fn *emit;
	call_run_fn *emit_run;
	struct call_run run;
	void *ctx;
	struct console_item item;
	uint64_t line;
	bool after_cr;
	bool is_unfinished; /* the window ends inside an item */
	struct wrap_context wrap;
	uint64_t joined_line; /* where the latest item of several lines starts */
	bool awaits_next_line;
	enum padding padding;
	bool noted_escaping;

	struct remnants remnants;
	struct console_item before_text; /* the latest item that was not text */
	struct remnant repeats_next;
	uint64_t repeats_next_line;

	struct checksum_tables checksums;
	char scratch[ITEM_SIZE_MAX + 1];
	/* What the last piece left unfinished, then the new piece. */
	char window[WINDOW_SIZE];
};

static void count_lines(struct scanner *s, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		size_t length = text_line_length(bytes + i, size - i);

		i += length;
		s->line += i < size && (bytes[i] == '\r' || length || !s->after_cr);
		s->after_cr = i < size && bytes[i] == '\r';
		s->wrap.column = i < size ? 0 : s->wrap.column + length;
	}
}

/* Takes note of the item before, which the fast path has no time for. */
static void leave_item(struct scanner *s)
{
	const struct console_item *item = &s->item;

	if (item->kind == CONSOLE_TEXT)
		return;
	s->wrap.column = 0;
	s->wrap.whole_size = item->line == s->joined_line || item->kind == CONSOLE_CUT_CALL ?
				     0 :
				     item->size - item->ending_size;
	s->before_text = *item;
	remnants_restart(&s->remnants, item);
}

/* Emits the repeats of the record before the text, if that stood on this line. */
static int emit_repeats(struct scanner *s, uint64_t record_line, uint64_t repeats)
{
	struct console_item item = { CONSOLE_REPEATED_CALL, s->line, "",
				     .call = s->before_text.call };

	if (s->before_text.kind != CONSOLE_CALL || s->before_text.line != record_line)
		return 0;
	item.call.repeats = repeats;
	return s->emit(s->ctx, &item);
}

static int emit_remnant(struct scanner *s, struct remnant remnant)
{
	struct console_item item = { .line = s->line, .bytes = "" };

	switch (remnant.kind) {
	case REMNANT_NONE:
		return 0;
	case REMNANT_REPEATS_LAST:
		/* A long run is folded into several such lines, one after the other. */
		if (s->before_text.line + 1 != s->line)
			return 0;
		return emit_repeats(s, ++s->before_text.line, remnant.value);
	case REMNANT_REPEATS_NEXT:
		s->repeats_next = remnant;
		s->repeats_next_line = s->line;
		return 0;
	case REMNANT_CALL:
	case REMNANT_MAYBE_CALL:
		item.kind = remnant.kind == REMNANT_CALL ? CONSOLE_CUT_CALL : CONSOLE_MAYBE_CALL;
		item.call.caller = remnant.value;
		break;
	case REMNANT_WIRE_LINE:
		item.kind = CONSOLE_BAD_WIRE_LINE;
		item.wire_line = (struct wire_line){ .stream = (char)remnant.value, .payload = "" };
		break;
	case REMNANT_NOTICE:
		item.kind = CONSOLE_NOTICE;
		item.notice = "";
		break;
	}
	return s->emit(s->ctx, &item);
}

static int emit_text(struct scanner *s, const char *bytes, size_t size)
{
	s->item = (struct console_item){ CONSOLE_TEXT, s->line, bytes, .size = size };

	int err = s->emit(s->ctx, &s->item);

	/* rsyslog puts the record in brackets, so text follows it. */
	if (!err && s->repeats_next.kind && s->before_text.line == s->repeats_next_line) {
		s->repeats_next.kind = REMNANT_NONE;
		err = emit_repeats(s, s->repeats_next_line, s->repeats_next.value - 1);
	}
	for (size_t at = 0, length; !err && at < size; at += length) {
		struct remnant remnant;

		length = remnants_scan(&s->remnants, bytes + at, size - at, &remnant);
		count_lines(s, bytes + at, length);
		err = emit_remnant(s, remnant);
	}
	return err;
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

/* Emits the run just parsed, and makes its last record the current item. */
static int emit_call_run(struct scanner *s)
{
	s->run.first_line = s->line;
	s->line += s->run.count;
	s->after_cr = false;
	s->item = call_run_item(&s->run, s->run.count - 1);
	return s->emit_run(s->ctx, &s->run);
}

/* Where the next item may start. Of a row of tildes, only the last can start one. */
static const char *end_of_text(const char *text, const char *end)
{
	const char *tilde = memchr(text + 1, FWTRACE_WIRE_PREFIX, end - text - 1);

	while (tilde && tilde + 1 < end && tilde[1] == FWTRACE_WIRE_PREFIX)
		tilde++;
	return tilde ? tilde : end;
}

/* Whether an item is whole beyond doubt, so that the next line cannot belong to it. */
static bool is_whole(const struct console_item *item)
{
	static const char sum[] = " " FWTRACE_WIRE_KEY_SUM "=";

	if (item->kind != CONSOLE_NOTICE)
		return item->kind == CONSOLE_CALL || item->kind == CONSOLE_WIRE_LINE;

	const char *key = strstr(item->notice, sum);

	return key && hex_run_length(key + strlen(sum)) == 4 && !key[strlen(sum) + 4];
}

static void note_escaping(struct scanner *s, const char *bytes, size_t size)
{
	const char *format = s->noted_escaping ? NULL : escaping_of_wire_line(bytes, size);

	if (!format)
		return;
	s->noted_escaping = true;
	diag_note_at(
		s->input->diag, s->input->name, s->line,
		"the log is escaped inside %s, which spoils this line and any like it; take the plain text out first",
		format);
}

/* `at_end` is whether the log ends here, and s->wrap.at_end whether to wait for another line. */
static enum syntax_result parse_slowly(struct scanner *s, const char *at, size_t size, bool at_end,
				       struct console_item *item)
{
	enum syntax_result result = syntax_parse(at, size, at_end, item, s->scratch);

	if (result == SYNTAX_NEED_MORE || (result == SYNTAX_ITEM && is_whole(item)))
		return result;
	result = unwrap_item(at, size, &s->wrap, result, item, s->scratch);
	s->awaits_next_line = result == SYNTAX_NEED_MORE;
	if (result != SYNTAX_ITEM)
		return result;
	if (item->kind == CONSOLE_BAD_WIRE_LINE)
		note_escaping(s, at, item->size);
	if (item->kind == CONSOLE_CALL && !padding_accepts(&s->padding, &item->call, at, size))
		item->kind = CONSOLE_CUT_CALL;
	else if (item->kind == CONSOLE_CALL)
		item->call.digits = MAX(item->call.digits, item->call.caller_digits) > 8 ? 16 : 8;
	return result;
}

/* Emits whatever starts at `at` and is not on the fast path. Returns 1 if that is unfinished. */
static __attribute__((noinline)) int scan_slowly(struct scanner *s, const char *at, const char *end,
						 bool at_end)
{
	struct console_item item = { .kind = CONSOLE_CUT_CALL };
	enum syntax_result result = SYNTAX_TEXT;
	bool starts_log = !s->item.size;

	leave_item(s);

	bool is_binary = *at == FWTRACE_WIRE_PREFIX && starts_binary_unit(at, end - at);

	if (is_binary)
		result = binary_unit_parse(at, end - at, at_end, &item);
	else if (*at == FWTRACE_WIRE_PREFIX)
		result = parse_slowly(s, at, end - at, at_end, &item);
	else if (starts_log && (item.size = syntax_call_tail(at, end - at)))
		result = SYNTAX_ITEM;
	s->is_unfinished = result == SYNTAX_NEED_MORE;
	if (s->is_unfinished)
		return 1;
	if (result == SYNTAX_TEXT)
		return emit_text(s, at, end_of_text(at, end) - at);

	uint64_t line = s->line;

	s->item = item;

	int err = emit_item(s, at, end);

	if (!is_binary && text_line_length(at, item.size) < item.size) {
		s->joined_line = s->line = line;
		count_lines(s, at, s->item.size);
	}
	return err;
}

/* Emits all that is complete, and leaves `*cursor` at the rest. */
static int scan_window(struct scanner *s, const char **cursor, const char *end, bool at_end)
{
	const char *at = *cursor;
	int err = 0;

	s->awaits_next_line = s->is_unfinished = false;
	if (s->padding == PADDING_UNKNOWN)
		padding_observe(&s->padding, at, end - at);
	for (; at < end; at += s->item.size) {
		bool is_call = parse_plain_call(at, end - at, &s->item);

		if (is_call && s->emit_run && parse_call_run(at, end - at, &s->run)) {
			err = emit_call_run(s);
			at = s->item.bytes;
		} else if (is_call || (*at == FWTRACE_WIRE_PREFIX &&
				       parse_plain_wire_line(&s->checksums, at, end - at, &s->item,
							     s->scratch))) {
			err = emit_item(s, at, end);
		} else {
			err = scan_slowly(s, at, end, at_end);
		}
		if (unlikely(err))
			break;
	}
	*cursor = at;
	return s->is_unfinished ? 0 : err;
}

static int scan_text(struct scanner *s, struct text *text)
{
	size_t held = 0;

	for (;;) {
		const char *piece, *rest = s->window;
		bool is_quiet = s->awaits_next_line &&
				input_stays_quiet(s->input, s->wrap.width ? NEXT_WRAPPED_LINE_MS :
									    NEXT_LINE_MS);
		ssize_t size = is_quiet ? 0 : text_next(text, &piece);
		bool at_end = !size && !is_quiet;

		if (size < 0)
			return (int)size;
		if (size)
			memcpy(s->window + held, piece, size);
		held += size;
		s->wrap.at_end = !size;

		int err = scan_window(s, &rest, s->window + held, at_end);

		if (err || at_end)
			return err;
		held -= rest - s->window;
		memmove(s->window, rest, held);
	}
}

static void scanner_init(struct scanner *s, struct input *input, console_item_fn *emit, void *ctx)
{
	s->input = input;
	s->emit = emit;
	s->ctx = ctx;
	s->line = 1;
	checksum_tables_fill(&s->checksums);
}

int console_scan(struct input *input, console_item_fn *emit, void *ctx)
{
	return console_scan_runs(input, emit, NULL, ctx);
}

int console_scan_runs(struct input *input, console_item_fn *emit, call_run_fn *emit_run, void *ctx)
{
	struct scanner *s = calloc(1, sizeof(*s));
	struct text text;

	if (!s)
		return diag_no_memory(input->diag);
	scanner_init(s, input, emit, ctx);
	s->emit_run = emit_run;

	int err = text_open(&text, input);

	if (!err)
		err = scan_text(s, &text);
	text_close(&text);
	free(s);
	return err;
}

struct console_scanner {
	struct input input;     /* only for its name and its messages */
	size_t held, unscanned; /* the bytes in the window, and how many of them are new */
	struct scanner scanner;
};

struct console_scanner *console_scanner_new(const char *name, struct diag *diag,
					    console_item_fn *emit, void *ctx)
{
	struct console_scanner *new = calloc(1, sizeof(*new));

	if (new) {
		input_open_memory(&new->input, name, "", 0, diag);
		scanner_init(&new->scanner, &new->input, emit, ctx);
	}
	return new;
}

static int scan_held(struct console_scanner *scanner, bool at_end)
{
	struct scanner *s = &scanner->scanner;
	const char *rest = s->window;

	s->wrap.at_end = at_end;

	int err = scan_window(s, &rest, s->window + scanner->held, at_end);

	scanner->held -= rest - s->window;
	scanner->unscanned = 0;
	memmove(s->window, rest, scanner->held);
	return err;
}

/* Scans a line at a time, since pieces may be single bytes. */
int console_scanner_feed(struct console_scanner *scanner, const char *bytes, size_t size)
{
	int err = 0;

	for (size_t i = 0; !err && i < size; i++) {
		scanner->scanner.window[scanner->held++] = bytes[i];
		if (++scanner->unscanned == ITEM_SIZE_MAX || bytes[i] == '\n')
			err = scan_held(scanner, false);
	}
	return err;
}

int console_scanner_finish(struct console_scanner *scanner)
{
	return scan_held(scanner, true);
}

void console_scanner_free(struct console_scanner *scanner)
{
	free(scanner);
}
