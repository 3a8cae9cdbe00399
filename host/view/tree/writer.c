#include "view/tree/tree.h"

#include <inttypes.h>

#include "base/put.h"
#include "base/quote.h"
#include "view/amount.h"

/* Past this, the depth is given as a number. */
#define INDENT_MAX 40

#define COST_WIDTH  12
#define CALLS_WIDTH 7
/* Room for what comes before the name or text of a row: columns, indentation and prefix. */
#define FIGURES_SIZE 320

void tree_write_heading(struct tree_writer *writer, enum cost_unit unit)
{
	if (writer->json || writer->started)
		return;
	writer->started = true;
	if (unit)
		fprintf(writer->file, "%*s %*s ", COST_WIDTH, "start", COST_WIDTH,
			unit == UNIT_NANOSECONDS ? "duration" : cost_unit_name(unit));
	fprintf(writer->file, "%*s  function\n", CALLS_WIDTH, "calls");
}

/* Right-aligned, and with a blank after it. */
static char *put_column(char *at, const char *text, size_t width)
{
	size_t size = strlen(text), blanks = width - MIN(size, width);

	memset(at, ' ', blanks);
	at = mempcpy(at + blanks, text, size);
	*at++ = ' ';
	return at;
}

static char *put_columns(char *at, const struct tree_row *row, enum cost_unit unit)
{
	char start[AMOUNT_SIZE] = "", total[AMOUNT_SIZE] = "", calls[AMOUNT_SIZE] = "";

	if (row->has_start && unit == UNIT_NANOSECONDS)
		strcpy(put_fixed(start, divide_rounding(row->start, 1000), 3), " ms");
	else if (row->has_start)
		amount_format(row->start, unit, start);
	if (row->has_total)
		amount_format(row->total, unit, total);
	if (row->kind == ROW_CALL && row->calls)
		amount_format(row->calls, UNIT_NONE, calls);
	if (unit) {
		at = put_column(at, start, COST_WIDTH);
		at = put_column(at, row->open ? "..." : total, COST_WIDTH);
	}
	return stpcpy(put_column(at, calls, CALLS_WIDTH), " ");
}

static char *put_indent(char *at, unsigned int depth)
{
	size_t blanks = 2 * (size_t)MIN(depth, INDENT_MAX);

	memset(at, ' ', blanks);
	at += blanks;
	return depth > INDENT_MAX ? stpcpy(put_decimal(stpcpy(at, "("), depth), ") ") : at;
}

static void write_call(FILE *file, const struct tree_row *row, enum cost_unit unit)
{
	escape_line(file, row->function->name);
	if (row->inlined)
		fputs("  [inlined]", file);
	if (row->interrupt && !strcmp(row->interrupt->name, row->function->name))
		fputs("  [interrupt]", file);
	else if (row->interrupt)
		escape_line_between(file, "  [interrupt: ", row->interrupt->name, "]");
	if (row->was_running)
		fputs(unit ? "  [already running]" : "  [its own call was not logged]", file);
	else if (!row->calls && row->kind == ROW_CALL)
		fputs("  [continued]", file);
	if (row->levels)
		fprintf(file, "  [at %u levels of recursion]", row->levels);
	if (row->depth_unknown)
		fputs("  [recursive: depth not known]", file);
	if (row->unfinished)
		fputs("  [no return seen]", file);
}

static void write_text(FILE *file, const struct tree_row *row, enum cost_unit unit)
{
	static const char *const prefixes[] = {
		[ROW_CALL] = "",
		[ROW_RETURN] = "end of ",
		[ROW_SWITCH] = "== ",
		[ROW_STAGE] = "== stage ",
		[ROW_UNTRACED] = "== untraced",
		[ROW_TEXT] = "| ",
		[ROW_MARK] = "* ",
		[ROW_GAP] = "!! gap: ",
		[ROW_CRASH] = "!! crash: ",
		[ROW_CRASH_FRAME] = "!!   ",
		[ROW_CRASH_REGISTERS] = "!!   ",
		[ROW_CRASH_TASK] = "!! ",
		[ROW_CRASH_TASK_FRAME] = "!!   ",
		[ROW_DEADLOCK] = "!! ",
	};

	char figures[FIGURES_SIZE], *at = put_columns(figures, row, unit);

	if (row->kind <= ROW_RETURN || row->kind == ROW_MARK || row->kind == ROW_LEVELS)
		at = put_indent(at, row->depth);
	if (row->kind == ROW_REPEAT)
		at = stpcpy(put_decimal(stpcpy(at, "("), row->calls), " times)");
	else if (row->kind == ROW_SKIPPED)
		at += sprintf(at, "(%" PRIu64 " earlier call%s)", row->calls, plural(row->calls));
	else if (row->kind == ROW_LEVELS)
		at += sprintf(at, "(%u more levels)", row->levels);
	else
		at = stpcpy(at, prefixes[row->kind]);
	fwrite_unlocked(figures, 1, at - figures, file);
	if (row->text)
		escape_line(file, row->text);
	else if (row->function)
		write_call(file, row, unit);
	if (row->kind == ROW_MARK && row->calls > 1)
		fprintf(file, " (%" PRIu64 " times)", row->calls);
	fputc_unlocked('\n', file);
}

static void write_json(struct json *json, const struct tree_row *row, enum cost_unit unit)
{
	static const char *const kinds[] = {
		[ROW_CALL] = "call",
		[ROW_REPEAT] = "repeat",
		[ROW_RETURN] = "return",
		[ROW_SWITCH] = "switch",
		[ROW_STAGE] = "stage",
		[ROW_UNTRACED] = "untraced",
		[ROW_TEXT] = "text",
		[ROW_MARK] = "mark",
		[ROW_GAP] = "gap",
		[ROW_SKIPPED] = "skipped",
		[ROW_LEVELS] = "skipped",
		[ROW_CRASH] = "crash",
		[ROW_CRASH_FRAME] = "crash_frame",
		[ROW_CRASH_REGISTERS] = "crash_registers",
		[ROW_CRASH_TASK] = "crash_task",
		[ROW_CRASH_TASK_FRAME] = "crash_task_frame",
		[ROW_DEADLOCK] = "deadlock",
	};

	json_begin(json, NULL, '{', JSON_INLINE);
	json_string(json, "kind", kinds[row->kind]);
	json_number(json, "depth", row->depth);
	if (row->function)
		json_string(json, "function", row->function->name);
	if (row->interrupt)
		json_string(json, "interrupt", row->interrupt->name);
	if (row->text)
		json_string(json, row->kind == ROW_STAGE ? "stage" : "text", row->text);
	if (row->kind == ROW_CALL || row->kind == ROW_SKIPPED || row->kind == ROW_LEVELS)
		json_number(json, "calls", row->calls);
	if (row->kind == ROW_REPEAT || row->kind == ROW_MARK)
		json_number(json, "times", row->calls);
	if (row->has_start)
		json_number(json, "start", row->start);
	if (row->has_total)
		json_number(json, "total", row->total);
	if (row->has_start || row->has_total)
		json_string(json, "unit", cost_unit_name(unit));
	if (row->levels)
		json_number(json, "levels", row->levels);
	if (row->inlined)
		json_literal(json, "inlined", "true");
	if (row->was_running)
		json_literal(json, "already_running", "true");
	if (row->unfinished)
		json_literal(json, "unfinished", "true");
	json_end(json);
}

/* The array is opened late, so that a run that fails before its first row writes nothing. */
static struct json *json_rows(struct tree_writer *writer, enum json_layout layout)
{
	if (!writer->started) {
		writer->document.file = writer->file;
		json_begin(&writer->document, NULL, '[', layout);
	}
	writer->started = true;
	return &writer->document;
}

void tree_write_row(struct tree_writer *writer, const struct tree_row *row, enum cost_unit unit)
{
	if (writer->json)
		write_json(json_rows(writer, JSON_LINES), row, unit);
	else
		write_text(writer->file, row, unit);
}

void tree_write_end(struct tree_writer *writer)
{
	if (writer->json)
		json_end(json_rows(writer, JSON_INLINE));
}
