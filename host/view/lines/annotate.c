#include "view/lines/views.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/quote.h"
#include "view/amount.h"

struct ranked_line {
	const struct file_counts *file;
	const struct line_count *line;
};

struct annotator {
	FILE *file;
	struct json *json;
	const struct line_profile *lines;
	struct disassembly *disassembly;
	const struct annotate_options *options;
	enum cost_unit unit;

	const struct file_counts *open;
	struct source_text text;
	struct source_problems problems;
	bool *checked; /* for each file */
};

static int open_source(struct annotator *a, const struct file_counts *file)
{
	char buffer[PATH_MAX];
	const char *path = source_path_remap(a->options->paths, file->path, buffer);
	bool *checked = &a->checked[file - a->lines->files.items];

	if (a->open == file)
		return 0;
	a->open = file;
	if (!*checked)
		source_check(&a->problems, file, path);
	*checked = true;
	return source_text_read(&a->text, path);
}

/* Samples do not say how often anything ran. */
static bool has_counts(const struct annotator *a)
{
	return a->unit != UNIT_SAMPLES;
}

static void put_headings(const struct annotator *a, const char *last)
{
	if (has_counts(a))
		fprintf(a->file, "%10s", a->lines->from_records ? "calls" : "count");
	if (a->unit)
		fprintf(a->file, " %12s %6s", cost_quantity_name(a->unit), "%");
	fprintf(a->file, "  %s\n", last);
}

static void put_numbers(const struct annotator *a, uint64_t count, uint64_t cost)
{
	char amount[AMOUNT_SIZE];

	if (has_counts(a))
		fprintf(a->file, "%10" PRIu64, count);
	if (a->unit && (count || cost))
		fprintf(a->file, " %12s %6.2f", amount_format(cost, a->unit, amount),
			percent_of(cost, a->lines->code->all_cost));
	else if (a->unit)
		fprintf(a->file, "%20s", "");
}

static void put_no_numbers(const struct annotator *a)
{
	fprintf(a->file, "%*s", (a->unit ? 20 : 0) + (has_counts(a) ? 10 : 0), "");
}

static void put_cost(const struct annotator *a, uint64_t cost)
{
	char amount[AMOUNT_SIZE];

	fputs(amount_format(cost, a->unit, amount), a->file);
	if (a->unit != UNIT_NANOSECONDS)
		fprintf(a->file, " %s", cost_unit_name(a->unit));
}

static void put_share(const struct annotator *a, uint64_t cost)
{
	put_cost(a, cost);
	fprintf(a->file, " (%.2f%%)", percent_of(cost, a->lines->code->all_cost));
}

static void put_call(const struct annotator *a, const struct call_count *call)
{
	put_no_numbers(a);
	escape_line_between(a->file, "          -> ", call->callee->name, "");
	if (has_counts(a))
		fprintf(a->file, ": %" PRIu64 " call%s", call->calls, plural(call->calls));
	if (call->total) {
		fputs(", ", a->file);
		put_share(a, call->total);
	}
	fputc('\n', a->file);
}

static void put_instructions(const struct annotator *a, const struct line_count *line)
{
	const struct placed_instruction *instructions;
	size_t count = disassembly_of_line(a->disassembly, &line->at, &instructions);
	char text[DISASSEMBLY_TEXT_MAX];

	for (size_t i = 0; i < count; i++) {
		const struct instruction_count *counts = &instructions[i].counts;
		const struct symbol *callee = disassembly_callee(&instructions[i]);

		put_numbers(a, counts->runs, counts->cost);
		fprintf(a->file, "          %8" PRIx64 ":  %s", counts->address,
			disassembly_text(a->disassembly, &instructions[i], text));
		if (callee)
			escape_line_between(a->file, " <", callee->name, ">");
		if (counts->runs && is_conditional_branch(counts))
			fprintf(a->file, "  (taken %" PRIu64 ")", counts->taken);
		fputc('\n', a->file);
	}
}

/* Where the source is missing, the function's name stands in for the text. */
static void put_text(const struct annotator *a, uint64_t number, const struct line_count *line,
		     bool indented)
{
	const char *text = source_text_line(&a->text, number);

	if (text && text[0])
		escape_line_between(a->file, "  ", text + (indented ? 0 : strspn(text, " ")), "");
	else if (!text && line)
		escape_line_between(a->file, "  (in ", line->function->name, ")");
	fputc('\n', a->file);
}

static void put_line(const struct annotator *a, uint64_t number)
{
	const struct line_count *line = file_line(a->open, number);
	const struct call_count *calls;
	size_t call_count = file_calls(a->open, number, &calls);

	if (line)
		put_numbers(a, line->count, line->cost);
	else
		put_no_numbers(a);
	fprintf(a->file, "  %6" PRIu64, number);
	put_text(a, number, line, true);
	if (line)
		put_instructions(a, line);
	for (size_t i = 0; i < call_count; i++)
		put_call(a, &calls[i]);
}

/* The next line that has a count or makes a call, from `from` on; or 0. */
static uint64_t next_active_line(const struct annotator *a, size_t *line, size_t *call,
				 uint64_t from)
{
	const struct file_counts *file = a->open;

	while (*line < file->line_count && (file->lines[*line].at.line < from ||
					    (!file->lines[*line].count && !a->options->all)))
		++*line;
	while (*call < file->call_count && file->calls[*call].at.line < from)
		++*call;

	uint64_t number = *line < file->line_count ? file->lines[*line].at.line : 0;

	if (*call < file->call_count && (!number || file->calls[*call].at.line < number))
		number = file->calls[*call].at.line;
	return number;
}

static void put_lines(const struct annotator *a)
{
	uint64_t last = a->text.starts.count, shown = 0;
	uint64_t context = a->options->all ? last : MIN(a->options->context, last);
	size_t line = 0, call = 0;

	for (uint64_t active = 0; (active = next_active_line(a, &line, &call, active + 1));) {
		uint64_t first = active > last ? active : active - MIN(context, active - 1);

		/* Show a single skipped line, since "..." would take as much room. */
		if (shown && context && first == shown + 2 && first <= last)
			first--;
		if (shown && first > shown + 1 && last) {
			put_no_numbers(a);
			fputs("     ...\n", a->file);
		}
		for (uint64_t number = MAX(first, shown + 1);
		     number <= MAX(active, MIN(active + context, last)); number++)
			put_line(a, shown = number);
	}
}

static int put_file(struct annotator *a, const struct file_counts *file)
{
	char buffer[PATH_MAX];
	int err = open_source(a, file);

	if (err)
		return err;
	escape_line_between(a->file, "\n", source_path_remap(a->options->paths, file->path, buffer),
			    "");
	if (a->unit) {
		fputs(": ", a->file);
		put_share(a, file->cost);
	}
	fputc('\n', a->file);
	put_headings(a, "  line");
	put_lines(a);
	return 0;
}

static int by_file_cost(const void *left, const void *right)
{
	const struct file_counts *a = *(const void *const *)left, *b = *(const void *const *)right;

	return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a, b);
}

static int put_files(struct annotator *a)
{
	ARRAY(const struct file_counts *) files = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < a->lines->files.count; i++)
		if ((a->lines->files.items[i].ran || a->options->all) &&
		    !array_push(&files, &a->lines->files.items[i]))
			err = ERR_MEMORY;
	array_sort(&files, by_file_cost);
	for (size_t i = 0; !err && i < files.count; i++)
		err = put_file(a, files.items[i]);
	free(files.items);
	return err;
}

static int by_line_cost(const void *left, const void *right)
{
	const struct line_count *a = ((const struct ranked_line *)left)->line;
	const struct line_count *b = ((const struct ranked_line *)right)->line;

	if (a->cost != b->cost)
		return COMPARE(b->cost, a->cost);
	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a, b);
}

/* The lines that ran, costliest first, `most` at most. The caller frees them. */
static int rank_lines(const struct line_profile *lines, uint64_t most, struct ranked_line **ranked,
		      size_t *count)
{
	*count = 0;
	*ranked = calloc(lines->lines.count, sizeof(**ranked));
	if (!*ranked)
		return ERR_MEMORY;
	for (size_t i = 0; i < lines->files.count; i++) {
		const struct file_counts *file = &lines->files.items[i];

		for (size_t j = 0; j < file->line_count; j++)
			if (file->lines[j].count)
				(*ranked)[(*count)++] =
					(struct ranked_line){ file, &file->lines[j] };
	}
	qsort(*ranked, *count, sizeof(**ranked), by_line_cost);
	*count = MIN(*count, most);
	return 0;
}

static int put_table(struct annotator *a)
{
	struct ranked_line *ranked;
	size_t count;
	int err = rank_lines(a->lines, a->options->most_lines, &ranked, &count);

	fputc('\n', a->file);
	put_headings(a, "line");
	for (size_t i = 0; !err && i < count; i++) {
		const struct line_count *line = ranked[i].line;

		err = open_source(a, ranked[i].file);
		put_numbers(a, line->count, line->cost);
		escape_line_between(a->file, "  ", basename(line->at.file), "");
		fprintf(a->file, ":%u", line->at.line);
		put_text(a, line->at.line, line, false);
		put_instructions(a, line);
	}
	free(ranked);
	return err;
}

static void put_title(const struct annotator *a)
{
	const struct code_profile *code = a->lines->code;

	if (!a->unit) {
		fprintf(a->file, "%" PRIu64 " call%s in all\n", code->calls.all_calls,
			plural(code->calls.all_calls));
		return;
	}
	put_cost(a, code->all_cost);
	fputs(" in all", a->file);
	if (code->all_cost > a->lines->cost) {
		fputs(", of which ", a->file);
		put_share(a, code->all_cost - a->lines->cost);
		fputs(" on no line here", a->file);
	}
	fputc('\n', a->file);
}

int annotate_write(FILE *file, const struct line_profile *lines, struct disassembly *disassembly,
		   const struct annotate_options *options)
{
	struct annotator annotator = { .file = file,
				       .lines = lines,
				       .disassembly = disassembly,
				       .options = options,
				       .unit = lines->code->calls.unit,
				       .checked = calloc(lines->files.count, sizeof(bool)) };

	if (!annotator.checked)
		return ERR_MEMORY;
	put_title(&annotator);

	int err = options->most_lines ? put_table(&annotator) : put_files(&annotator);

	source_note_problems(&annotator.problems, "shown without text", lines->code->catalog->diag);
	source_text_free(&annotator.text);
	free(annotator.checked);
	return err;
}

static void put_json_count(const struct annotator *a, const char *name, uint64_t count)
{
	if (has_counts(a))
		json_number(a->json, name, count);
}

static void put_json_cost(const struct annotator *a, const char *name, uint64_t cost)
{
	if (a->unit)
		json_number(a->json, name, cost);
}

static void put_json_calls(const struct annotator *a, const struct call_count *calls, size_t count)
{
	if (!count)
		return;
	json_begin(a->json, "callees", '[', JSON_INLINE);
	for (size_t i = 0; i < count; i++) {
		json_begin(a->json, NULL, '{', JSON_INLINE);
		json_string(a->json, "function", calls[i].callee->name);
		put_json_count(a, "calls", calls[i].calls);
		put_json_cost(a, "total", calls[i].total);
		json_end(a->json);
	}
	json_end(a->json);
}

static void put_json_code(const struct annotator *a, const struct line_count *line)
{
	const struct placed_instruction *instructions;
	size_t count = disassembly_of_line(a->disassembly, &line->at, &instructions);
	char text[DISASSEMBLY_TEXT_MAX];

	if (!count)
		return;
	json_begin(a->json, "code", '[', JSON_INLINE);
	for (size_t i = 0; i < count; i++) {
		const struct instruction_count *counts = &instructions[i].counts;

		json_begin(a->json, NULL, '{', JSON_INLINE);
		json_hex(a->json, "address", counts->address);
		json_string(a->json, "text",
			    disassembly_text(a->disassembly, &instructions[i], text));
		put_json_count(a, "count", counts->runs);
		put_json_cost(a, "cost", counts->cost);
		if (is_conditional_branch(counts))
			put_json_count(a, "taken", counts->taken);
		json_end(a->json);
	}
	json_end(a->json);
}

static void put_json_line(struct annotator *a, const struct file_counts *file, unsigned int number)
{
	const struct line_count *line = file_line(file, number);
	const struct call_count *calls;
	size_t call_count = file_calls(file, number, &calls);
	char buffer[PATH_MAX];

	json_begin(a->json, NULL, '{', JSON_INLINE);
	json_string(a->json, "file", source_path_remap(a->options->paths, file->path, buffer));
	json_number(a->json, "line", number);
	json_string(a->json, "unit", cost_unit_name(a->unit));
	if (line) {
		json_string(a->json, "function", line->function->name);
		put_json_count(a, "count", line->count);
		if (!a->lines->from_records)
			put_json_count(a, "instructions", line->instructions);
		put_json_cost(a, "cost", line->cost);
		put_json_code(a, line);
	}
	put_json_calls(a, calls, call_count);
	json_end(a->json);
}

static void put_json_file(struct annotator *a, const struct file_counts *file)
{
	for (size_t line = 0, call = 0; line < file->line_count || call < file->call_count;) {
		unsigned int number =
			MIN(line < file->line_count ? file->lines[line].at.line : UINT_MAX,
			    call < file->call_count ? file->calls[call].at.line : UINT_MAX);

		put_json_line(a, file, number);
		line += line < file->line_count && file->lines[line].at.line == number;
		while (call < file->call_count && file->calls[call].at.line == number)
			call++;
	}
}

int annotate_write_json(FILE *file, const struct line_profile *lines,
			struct disassembly *disassembly, const struct annotate_options *options)
{
	struct json json = { .file = file };
	struct annotator a = { file,        &json,   lines,
			       disassembly, options, .unit = lines->code->calls.unit };
	struct ranked_line *ranked;
	size_t count;
	int err = rank_lines(lines, options->most_lines, &ranked, &count);

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < count; i++)
		put_json_line(&a, ranked[i].file, ranked[i].line->at.line);
	for (size_t i = 0; !options->most_lines && i < lines->files.count; i++)
		if (lines->files.items[i].ran || options->all)
			put_json_file(&a, &lines->files.items[i]);
	json_end(&json);
	free(ranked);
	return err;
}
