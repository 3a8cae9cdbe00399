#include "view/html/journal.h"

#include "view/tree/crash_rows.h"

/* 256 KiB of text, and some 4,000 marks. */
#define TEXT_BLOCKS    128
#define MARK_BLOCKS    64
#define CRASH_ROWS_MAX 500

/* The script has the same numbers. */
enum entry_kind {
	ENTRY_TEXT,
	ENTRY_MARK,
	ENTRY_GAP,
	ENTRY_CRASH,
	ENTRY_WITHOUT_TIME = 0x100, /* a flag */
};

struct kept_crash {
	char *reason;
	bool has_time;
	uint64_t time;
	const struct function *function;
	struct source_line at;
	ARRAY(struct tree_row) rows;
	uint64_t rows_left_out;
};

static int add_entry(struct journal *journal, enum entry_kind kind, const struct core *core,
		     const char *text)
{
	uint64_t time = core ? core->now : journal->now;
	const struct excerpt_item item = { .from = time,
					   .to = time,
					   .kind = core ? kind : kind | ENTRY_WITHOUT_TIME,
					   .text = strdup(text) };

	return item.text && excerpt_add(kind == ENTRY_TEXT ? &journal->text : &journal->marks,
					item) ?
		       0 :
		       ERR_MEMORY;
}

static int add_line(void *ctx, const struct core *core, const char *line)
{
	return add_entry(ctx, ENTRY_TEXT, core, line);
}

void journal_init(struct journal *journal)
{
	*journal = (struct journal){ .console = { .emit = add_line, .ctx = journal },
				     .text.blocks_max = TEXT_BLOCKS,
				     .marks.blocks_max = MARK_BLOCKS };
}

static int add_crash_row(void *ctx, struct tree_row row, const char *text)
{
	struct kept_crash *crash = ctx;

	if (crash->rows.count >= CRASH_ROWS_MAX && row.kind != ROW_DEADLOCK) {
		crash->rows_left_out++;
		return 0;
	}
	row.text = strdup(text);
	if (row.text && array_push(&crash->rows, row))
		return 0;
	free(row.text);
	return ERR_MEMORY;
}

static int add_crash(struct journal *journal, const struct point *point)
{
	int err = add_entry(journal, ENTRY_CRASH, point->core, point->crash.reason);

	if (err || journal->crash_count++ >= JOURNAL_CRASHES_MAX)
		return err;
	if (!array_reserve(&journal->crashes, journal->crashes.count + 1))
		return ERR_MEMORY;

	struct kept_crash *crash = &journal->crashes.items[journal->crashes.count++];

	*crash = (struct kept_crash){ .reason = strdup(point->crash.reason),
				      .has_time = point->core,
				      .time = point->core ? point->core->now : journal->now,
				      .function = point->crash.function,
				      .at = point->crash.at };
	if (!crash->reason)
		return ERR_MEMORY;
	return crash_rows_add(&(struct crash_rows){ .add = add_crash_row, .ctx = crash },
			      &point->crash);
}

int journal_add(struct journal *journal, const struct point *point)
{
	switch (point->kind) {
	case POINT_TEXT:
		return console_lines_add(&journal->console, point);
	case POINT_MARK:
		/* Spans have lanes. */
		return point->mark.kind == MARK_INSTANT ?
			       add_entry(journal, ENTRY_MARK, point->core, point->mark.name) :
			       0;
	case POINT_GAP:
		return add_entry(journal, ENTRY_GAP, point->core, gap_cause_text(point->gap.cause));
	case POINT_CRASH:
		return add_crash(journal, point);
	default:
		return 0;
	}
}

int journal_finish(struct journal *journal)
{
	return console_lines_finish(&journal->console);
}

bool journal_find_crashes(const struct journal *journal, struct focuses *focuses)
{
	for (size_t i = 0; i < journal->crashes.count; i++) {
		uint64_t time = journal->crashes.items[i].time;

		if (!array_push(&focuses->list,
				(struct focus){ time, time, true, .distance_cost = 2 }))
			return false;
	}
	return true;
}

bool journal_has_in_backtrace(const struct journal *journal, const struct function *function)
{
	for (size_t i = 0; i < journal->crashes.count; i++)
		for (size_t row = 0; row < journal->crashes.items[i].rows.count; row++)
			if (journal->crashes.items[i].rows.items[row].function == function)
				return true;
	return false;
}

static void write_entries(const struct excerpt *excerpt, struct json *json, const char *key)
{
	json_begin(json, key, '{', JSON_INLINE);
	json_begin(json, "entries", '[', JSON_LINES);
	for (size_t i = 0; i < excerpt->items.count; i++) {
		const struct excerpt_item *item = &excerpt->items.items[i];

		json_begin(json, NULL, '[', JSON_INLINE);
		if (item->kind & ENTRY_WITHOUT_TIME)
			json_literal(json, NULL, "null");
		else
			json_number(json, NULL, item->to);
		json_number(json, NULL, item->kind & ~ENTRY_WITHOUT_TIME);
		json_string(json, NULL, item->text);
		json_end(json);
	}
	json_end(json);
	excerpt_write_holes(excerpt, json);
	json_end(json);
}

static void write_crash_row(const struct tree_row *row, struct json *json)
{
	static const char *const kinds[] = {
		[ROW_CRASH_FRAME] = "frame", [ROW_CRASH_REGISTERS] = "registers",
		[ROW_CRASH_TASK] = "task",   [ROW_CRASH_TASK_FRAME] = "task_frame",
		[ROW_DEADLOCK] = "deadlock",
	};

	json_begin(json, NULL, '{', JSON_INLINE);
	json_word(json, "kind", kinds[row->kind]);
	json_string(json, "text", row->text);
	if (row->function)
		json_number(json, "function", row->function->id);
	json_end(json);
}

static void write_crash(const struct kept_crash *crash, struct json *json)
{
	json_begin(json, NULL, '{', JSON_LINES);
	json_string(json, "reason", crash->reason);
	if (crash->has_time)
		json_number(json, "time", crash->time);
	if (crash->function)
		json_number(json, "function", crash->function->id);
	if (crash->at.file) {
		json_string(json, "file", crash->at.file);
		json_number(json, "line", crash->at.line);
	}
	json_begin(json, "rows", '[', JSON_LINES);
	for (size_t i = 0; i < crash->rows.count; i++)
		write_crash_row(&crash->rows.items[i], json);
	json_end(json);
	json_number(json, "rows_left_out", crash->rows_left_out);
	json_end(json);
}

void journal_write(const struct journal *journal, struct json *json)
{
	json_begin(json, NULL, '{', JSON_LINES);
	write_entries(&journal->text, json, "text");
	write_entries(&journal->marks, json, "marks");
	json_number(json, "crash_count", journal->crash_count);
	json_begin(json, "crashes", '[', JSON_LINES);
	for (size_t i = 0; i < journal->crashes.count; i++)
		write_crash(&journal->crashes.items[i], json);
	json_end(json);
	json_end(json);
}

void journal_free(struct journal *journal)
{
	for (size_t i = 0; i < journal->crashes.count; i++) {
		struct kept_crash *crash = &journal->crashes.items[i];

		for (size_t row = 0; row < crash->rows.count; row++)
			free(crash->rows.items[row].text);
		free(crash->rows.items);
		free(crash->reason);
	}
	free(journal->crashes.items);
	excerpt_free(&journal->text);
	excerpt_free(&journal->marks);
}
