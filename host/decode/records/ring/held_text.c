#include "decode/records/ring/held_text.h"

/* How many lines that have no note a search will pass over. */
#define STRAY_LINES_MAX 1024

void held_text_free(struct held_text *text)
{
	for (size_t i = text->first; i < text->lines.count; i++)
		free(text->lines.items[i].bytes);
	free(text->lines.items);
}

static size_t count_held(const struct held_text *text)
{
	return text->lines.count - text->first;
}

static struct held_line *line_at(const struct held_text *text, size_t index)
{
	return &text->lines.items[text->first + index];
}

static void drop_oldest(struct held_text *text)
{
	struct held_line *line = line_at(text, 0);

	text->bytes -= line->size;
	text->noted -= line->noted;
	free(line->bytes);
	text->first++;
	if (text->first >= count_held(text)) {
		memmove(text->lines.items, line + 1, count_held(text) * sizeof(*line));
		text->lines.count -= text->first;
		text->first = 0;
	}
}

static int release_oldest(struct held_text *text, size_t count)
{
	int err = 0;

	for (; !err && count; count--) {
		const struct held_line *line = line_at(text, 0);
		const struct point point = { POINT_TEXT,
					     .text = { .bytes = line->bytes, .size = line->size } };

		err = events_point(text->events, &point);
		drop_oldest(text);
	}
	return err;
}

/* `back` is 1 for the last. */
static char from_end(const struct line_tail *tail, uint64_t back)
{
	return tail->last[(tail->length - back) % LINE_TAIL_MAX];
}

/* A frame that has lost its start is text to the scanner, but no line of the firmware's. */
static bool has_note(const struct line_tail *tail)
{
	return tail->length && !(tail->length > LINE_TAIL_MAX && from_end(tail, 5) == '}');
}

static int hold_piece(struct held_text *text, bool ends_line)
{
	struct held_line line = { .noted = ends_line && !text->around_record &&
					   has_note(&text->tail),
				  .tail = text->tail };
	int err = 0;

	if (ends_line) {
		text->piece[text->piece_size++] = '\n';
		text->tail.length = 0;
		text->escape = ANSI_TEXT;
	}
	line.size = text->piece_size;
	line.bytes = strndup(text->piece, line.size);
	text->piece_size = 0;
	if (!line.bytes || !array_push(&text->lines, line)) {
		free(line.bytes);
		return diag_no_memory(text->events->diag);
	}
	text->bytes += line.size;
	text->noted += line.noted;
	while (!err && (count_held(text) > HELD_LINES_MAX || text->bytes > HELD_BYTES_MAX))
		err = release_oldest(text, 1);
	return err;
}

/* Terminals and loggers change blanks, colours, case and all that is not ASCII. */
static void follow_tail(struct held_text *text, unsigned char c)
{
	bool in_escape = ansi_escape_feed(&text->escape, c);

	if (!in_escape && c > ' ' && c <= '~')
		text->tail.last[text->tail.length++ % LINE_TAIL_MAX] = (char)(c | 0x20);
	/*
	 * The hash must equal the firmware's, whose parser is simpler: it hashes the contents of a
	 * control string, and after a sequence such as ESC 7 it skips up to the next letter.
	 */
	if (text->escape == ANSI_STRING)
		text->escape = ANSI_TEXT;
	else if (in_escape && c >= '0' && c < '@')
		text->escape = ANSI_CSI;
}

static int hold(struct held_text *text, const struct console_item *item)
{
	int err = 0;

	for (size_t i = 0; !err && i < item->size; i++) {
		char c = item->bytes[i];

		if (c == '\n' || c == '\r') {
			err = text->piece_size ? hold_piece(text, true) : 0;
			text->around_record = false;
		} else if (c) {
			if (text->piece_size == HELD_PIECE_MAX)
				err = hold_piece(text, false);
			text->piece[text->piece_size++] = c;
			follow_tail(text, c);
		}
	}
	return err;
}

int held_text_release(struct held_text *text)
{
	int err = text->piece_size ? hold_piece(text, false) : 0;

	text->tail.length = 0;
	text->escape = ANSI_TEXT;
	return err ? err : release_oldest(text, count_held(text));
}

int held_text_feed(struct held_text *text, const struct console_item *item)
{
	if (item->kind == CONSOLE_TEXT)
		return text->passing ? records_pass_text(text->events, item) : hold(text, item);
	text->around_record = !item->ending_size;
	if (item->kind == CONSOLE_CALL)
		text->passing = true;
	else if (item->kind == CONSOLE_NOTICE)
		text->passing &= !strstr(item->notice, " sum="); /* the text mode's have none */
	else if (item->kind == CONSOLE_WIRE_LINE && strchr("RC", item->wire_line.stream))
		text->passing = item->wire_line.stream == 'C';
	return text->passing ? held_text_release(text) : 0;
}

/* Only the end is compared, as a logger may have put the time in front. */
static bool matches(const struct held_line *line, struct line_print print)
{
	uint32_t hash = 0;

	if (!print.length || print.length > MIN(line->tail.length, LINE_TAIL_MAX) ||
	    line->bytes[line->size - 1] != '\n')
		return false;
	for (uint64_t back = print.length; back; back--)
		hash = hash * 34 + (uint32_t)from_end(&line->tail, back);
	return hash % 65521 == print.hash;
}

/* How many more lines are held than there are notes to come. */
static size_t count_spare(const struct held_text *text)
{
	return text->noted > text->due ? text->noted - text->due : 0;
}

int held_text_expect(struct held_text *text, uint64_t due)
{
	text->due = due;
	return due ? 0 : release_oldest(text, count_held(text));
}

int held_text_catch_up(struct held_text *text, const struct line_print *next)
{
	size_t count = 0;

	for (size_t spare = count_spare(text); spare; count++)
		spare -= line_at(text, count)->noted;
	while (count < count_held(text) && count < STRAY_LINES_MAX && !line_at(text, count)->noted)
		count++;
	/* Lines with no note, such as a boot ROM's, make the count too high. */
	for (size_t back = 0; next && back <= MIN(count, STRAY_LINES_MAX); back++)
		if (count - back < count_held(text) && matches(line_at(text, count - back), *next))
			return release_oldest(text, count - back);
	return release_oldest(text, count);
}

static int place_oldest(struct held_text *text, const struct core *core)
{
	const struct held_line *line = line_at(text, 0);
	const struct point point = { POINT_TEXT, core,
				     .text = { .bytes = line->bytes, .size = line->size - 1 } };
	int err = events_point(text->events, &point);

	drop_oldest(text);
	return err;
}

int held_text_place(struct held_text *text, struct line_print print, const struct core *core)
{
	/*
	 * Further on, a line that reads the same would be another note's. One more is allowed
	 * while none is known to be missing, as a lost line and a stray one cancel out.
	 */
	size_t spare = count_spare(text) + (text->noted >= text->due);

	text->due -= text->due != 0;
	for (size_t i = 0; i < MIN(count_held(text), STRAY_LINES_MAX); i++) {
		if (matches(line_at(text, i), print)) {
			int err = release_oldest(text, i);

			return err ? err : place_oldest(text, core);
		}
		if (line_at(text, i)->noted && !spare--)
			break;
	}
	return 0;
}
