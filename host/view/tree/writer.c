#include "view/tree/writer.h"

#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"

/* Past this, the depth is given as a number. */
#define INDENT_MAX 40

void tree_write_heading(struct tree_writer *writer, enum cost_unit unit)
{
	if (writer->json || writer->started)
		return;
	writer->started = true;
	if (unit)
		fprintf(writer->file, "%12s %12s ", "start",
			unit == UNIT_NANOSECONDS ? "duration" : cost_unit_name(unit));
	fprintf(writer->file, "%7s  function\n", "calls");
}

static void write_columns(FILE *file, const struct tree_row *row, enum cost_unit unit)
{
	char start[AMOUNT_SIZE] = "", total[AMOUNT_SIZE] = "", calls[AMOUNT_SIZE] = "";

	if (row->has_start && unit == UNIT_NANOSECONDS)
		snprintf(start, sizeof(start), "%.3f ms", (double)row->start / 1e6);
	else if (row->has_start)
		amount_format(row->start, unit, start);
	if (row->has_total)
		amount_format(row->total, unit, total);
	if (row->kind == ROW_CALL && row->calls)
		snprintf(calls, sizeof(calls), "%" PRIu64, row->calls);
	if (unit)
		fprintf(file, "%12s %12s ", start, row->open ? "..." : total);
	fprintf(file, "%7s  ", calls);
}

static void write_indent(FILE *file, unsigned int depth)
{
	fprintf(file, "%*s", 2 * (int)MIN(depth, INDENT_MAX), "");
	if (depth > INDENT_MAX)
		fprintf(file, "(%u) ", depth);
}

static void write_call(FILE *file, const struct tree_row *row, enum cost_unit unit)
{
	escape_line(file, row->function->name);
	if (row->interrupt && !strcmp(row->interrupt->name, row->function->name)) {
		fputs("  [interrupt]", file);
	} else if (row->interrupt) {
		fputs("  [interrupt: ", file);
		escape_line(file, row->interrupt->name);
		fputc(']', file);
	}
	if (row->was_running)
		fputs(unit ? "  [already running]" : "  [its own call was not logged]", file);
	else if (!row->calls && row->kind == ROW_CALL)
		fputs("  [continued]", file);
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
		[ROW_TEXT] = "| ",
		[ROW_MARK] = "* ",
		[ROW_GAP] = "!! gap: ",
		[ROW_CRASH] = "!! crash: ",
		[ROW_CRASH_FRAME] = "!!   ",
		[ROW_CRASH_REGISTERS] = "!!   ",
	};

	write_columns(file, row, unit);
	if (row->kind <= ROW_RETURN || row->kind == ROW_MARK || row->kind == ROW_SKIPPED)
		write_indent(file, row->depth);
	if (row->kind == ROW_REPEAT)
		fprintf(file, "(%" PRIu64 " times)", row->calls);
	else if (row->kind == ROW_SKIPPED)
		fprintf(file, "(%" PRIu64 " earlier call%s)", row->calls, plural(row->calls));
	else
		fputs(prefixes[row->kind], file);
	if (row->text)
		escape_line(file, row->text);
	else if (row->function)
		write_call(file, row, unit);
	if (row->kind == ROW_MARK && row->calls > 1)
		fprintf(file, " (%" PRIu64 " times)", row->calls);
	fputc('\n', file);
}

static void write_member(FILE *file, const char *key, const char *value)
{
	if (!value)
		return;
	fprintf(file, ", \"%s\": ", key);
	quote_json(file, value);
}

static void write_json(FILE *file, const struct tree_row *row, enum cost_unit unit)
{
	static const char *const kinds[] = {
		[ROW_CALL] = "call",
		[ROW_REPEAT] = "repeat",
		[ROW_RETURN] = "return",
		[ROW_SWITCH] = "switch",
		[ROW_TEXT] = "text",
		[ROW_MARK] = "mark",
		[ROW_GAP] = "gap",
		[ROW_SKIPPED] = "skipped",
		[ROW_CRASH] = "crash",
		[ROW_CRASH_FRAME] = "crash_frame",
		[ROW_CRASH_REGISTERS] = "crash_registers",
	};

	fprintf(file, "{\"kind\": \"%s\", \"depth\": %u", kinds[row->kind], row->depth);
	write_member(file, "function", row->function ? row->function->name : NULL);
	write_member(file, "interrupt", row->interrupt ? row->interrupt->name : NULL);
	write_member(file, "text", row->text);
	if (row->kind == ROW_CALL || row->kind == ROW_SKIPPED)
		fprintf(file, ", \"calls\": %" PRIu64, row->calls);
	if (row->kind == ROW_REPEAT || row->kind == ROW_MARK)
		fprintf(file, ", \"times\": %" PRIu64, row->calls);
	if (row->has_start)
		fprintf(file, ", \"start\": %" PRIu64, row->start);
	if (row->has_total)
		fprintf(file, ", \"total\": %" PRIu64, row->total);
	if (row->has_start || row->has_total)
		write_member(file, "unit", cost_unit_name(unit));
	fprintf(file, "%s%s}", row->was_running ? ", \"already_running\": true" : "",
		row->unfinished ? ", \"unfinished\": true" : "");
}

void tree_write_row(struct tree_writer *writer, const struct tree_row *row, enum cost_unit unit)
{
	if (!writer->json) {
		write_text(writer->file, row, unit);
		return;
	}
	fputs(writer->started ? ",\n  " : "[\n  ", writer->file);
	writer->started = true;
	write_json(writer->file, row, unit);
}

void tree_write_end(struct tree_writer *writer)
{
	if (writer->json)
		fputs(writer->started ? "\n]\n" : "[]\n", writer->file);
}
