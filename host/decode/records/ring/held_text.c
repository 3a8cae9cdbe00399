#include "decode/records/ring/held_text.h"

/* The most lines that a search for a note's line passes over. */
#define STRAY_LINES_MAX 1024

void held_text_init(struct held_text *text, struct events *events)
{
	*text = (struct held_text){ .events = events };
}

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

static int emit(const struct held_text *text, const struct core *core, const char *bytes,
		size_t size)
{
	const struct point point = { POINT_TEXT, core, .text = { .bytes = bytes, .size = size } };

	return events_point(text->events, &point);
}

static int release_oldest(struct held_text *text, size_t count)
{
	int err = 0;

	for (; !err && count; count--) {
		err = emit(text, NULL, line_at(text, 0)->bytes, line_at(text, 0)->size);
		drop_oldest(text);
	}
	return err;
}

/* `back` is 1 for the last character. */
static char from_end(const struct line_tail *tail, uint64_t back)
{
	return tail->last[(tail->length - back) % FWTRACE_WIRE_HASH_LENGTH];
}

/* A wire line that has lost its start looks like text, but the firmware sent no note for it. */
static bool expects_note(const struct line_tail *tail)
{
	return tail->length && !(tail->length > FWTRACE_WIRE_HASH_LENGTH &&
				 from_end(tail, FWTRACE_WIRE_TAIL_SIZE) == '}');
}

static int hold_piece(struct held_text *text, bool ends_line)
{
	struct held_line line = { .noted = ends_line && !text->on_record_line &&
					   expects_note(&text->tail),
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

/* The hash ignores what terminals and loggers change: blanks, colours, case and non-ASCII. */
static void add_to_tail(struct held_text *text, unsigned char c)
{
	bool in_escape = ansi_escape_feed(&text->escape, c);

	if (!in_escape && c > ' ' && c <= '~')
		text->tail.last[text->tail.length++ % FWTRACE_WIRE_HASH_LENGTH] = (char)(c | 0x20);
	/*
	 * The hash must equal the firmware's, whose parser is simpler: it hashes the contents of a
	 * control string, and after a sequence such as ESC 7 it skips up to the next letter.
	 */
	if (text->escape == ANSI_STRING)
		text->escape = ANSI_TEXT;
	else if (in_escape && c >= '0' && c < '@')
		text->escape = ANSI_CSI;
}

/* Whether the text from `brace` up to `end` is a binary payload in braces, and a checksum. */
static bool is_wire_line_end(const char *brace, const char *end)
{
	const char *at = brace + 1;

	while (at < end && *at >= FWTRACE_WIRE_FIRST_DIGIT && *at <= FWTRACE_WIRE_LAST_DIGIT)
		at++;
	return at - brace > FWTRACE_WIRE_HEAD_SIZE && end - at == FWTRACE_WIRE_TAIL_SIZE &&
	       *at == '}';
}

/*
 * A wire line that was sent in mid-line, and then lost its '~', ends the open piece of text. This
 * takes it out again, so that the firmware's line can go on. The scanner has counted the loss.
 */
static bool cut_damaged_wire_line(struct held_text *text)
{
	const char *brace = memrchr(text->piece, '{', text->piece_size);
	size_t head_size = FWTRACE_WIRE_HEAD_SIZE - strlen("~{");

	if (!brace || brace <= text->piece + head_size ||
	    !is_wire_line_end(brace, text->piece + text->piece_size))
		return false;
	text->piece_size = brace - head_size - text->piece;
	text->tail.length = 0;
	text->escape = ANSI_TEXT;
	for (size_t i = 0; i < text->piece_size; i++)
		add_to_tail(text, text->piece[i]);
	return true;
}

static int hold(struct held_text *text, const struct console_item *item)
{
	int err = 0;

	for (size_t i = 0; !err && i < item->size; i++) {
		char c = item->bytes[i];

		if (c == '\n' || c == '\r') {
			if (text->piece_size && !text->in_cut_ending &&
			    !(text->in_cut_ending = cut_damaged_wire_line(text)))
				err = hold_piece(text, true);
			text->in_cut_ending &= c == '\r';
			text->on_record_line = false;
		} else if (c) {
			if (text->piece_size == HELD_PIECE_MAX)
				err = hold_piece(text, false);
			text->in_cut_ending = false;
			text->piece[text->piece_size++] = c;
			add_to_tail(text, c);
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
		return text->pass_through ? emit(text, NULL, item->bytes, item->size) :
					    hold(text, item);
	text->on_record_line = !item->ending_size;

	int stream = item->kind == CONSOLE_WIRE_LINE ? item->wire_line.stream : 0;

	if (item->kind == CONSOLE_CALL || stream == FWTRACE_WIRE_STREAM_COUNT)
		text->pass_through = true;
	else if (stream == FWTRACE_WIRE_STREAM_RING)
		text->pass_through = false;
	else if (item->kind == CONSOLE_NOTICE) /* only text mode's notices lack a checksum */
		text->pass_through &= !strstr(item->notice, " " FWTRACE_WIRE_KEY_SUM "=");
	return text->pass_through ? held_text_release(text) : 0;
}

/* Only the end is compared, as a logger may have put a time stamp in front. */
static bool matches(const struct held_line *line, struct line_hash note)
{
	uint32_t hash = 0;

	if (!note.length || note.length > MIN(line->tail.length, FWTRACE_WIRE_HASH_LENGTH) ||
	    line->bytes[line->size - 1] != '\n')
		return false;
	for (uint64_t back = note.length; back; back--)
		hash = hash * FWTRACE_WIRE_HASH_MULTIPLIER + (uint32_t)from_end(&line->tail, back);
	return hash % FWTRACE_WIRE_HASH_MODULUS == note.value;
}

/* How many more lines are held than there are notes to come. */
static size_t count_surplus(const struct held_text *text)
{
	return text->noted > text->due ? text->noted - text->due : 0;
}

int held_text_expect(struct held_text *text, uint64_t due)
{
	text->due = due;
	return due ? 0 : release_oldest(text, count_held(text));
}

int held_text_catch_up(struct held_text *text, const struct line_hash *next)
{
	size_t count = 0;

	for (size_t surplus = count_surplus(text); surplus; count++)
		surplus -= line_at(text, count)->noted;
	while (count < count_held(text) && count < STRAY_LINES_MAX && !line_at(text, count)->noted)
		count++;
	/* Lines that the firmware did not print, such as a boot ROM's, make `count` too high. */
	for (size_t back = 0; next && back <= MIN(count, STRAY_LINES_MAX); back++)
		if (count - back < count_held(text) && matches(line_at(text, count - back), *next))
			return release_oldest(text, count - back);
	return release_oldest(text, count);
}

int held_text_match(struct held_text *text, struct line_hash note, const struct core *core)
{
	/*
	 * Skip no more lines than the surplus: an equal line further on belongs to a later note.
	 * Allow one more unless lines are known to be missing, because a lost line and a stray one
	 * cancel out in the surplus.
	 */
	size_t surplus = count_surplus(text) + (text->noted >= text->due);

	text->due -= text->due != 0;
	for (size_t i = 0; i < MIN(count_held(text), STRAY_LINES_MAX); i++) {
		if (matches(line_at(text, i), note)) {
			int err = release_oldest(text, i);

			if (err)
				return err;
			err = emit(text, core, line_at(text, 0)->bytes, line_at(text, 0)->size - 1);
			drop_oldest(text);
			return err;
		}
		if (line_at(text, i)->noted && !surplus--)
			break;
	}
	return 0;
}
