#include "base/json.h"
#include "view/lines/annotate.h"

struct writer {
	struct json *json;
	const struct line_profile *lines;
	struct disassembly *disassembly;
	const struct annotate_options *options;
};

static void put_cost(const struct writer *w, const char *name, uint64_t cost)
{
	if (w->lines->code->calls.unit)
		json_number(w->json, name, cost);
}

static void put_calls(const struct writer *w, const struct call_count *calls, size_t count)
{
	if (!count)
		return;
	json_begin(w->json, "callees", '[', JSON_INLINE);
	for (size_t i = 0; i < count; i++) {
		json_begin(w->json, NULL, '{', JSON_INLINE);
		json_string(w->json, "function", calls[i].callee->name);
		json_number(w->json, "calls", calls[i].calls);
		put_cost(w, "total", calls[i].total);
		json_end(w->json);
	}
	json_end(w->json);
}

static void put_code(const struct writer *w, const struct line_count *line)
{
	const struct placed_instruction *instructions;
	size_t count = disassembly_of_line(w->disassembly, &line->at, &instructions);
	char text[DISASSEMBLY_TEXT_MAX];

	if (!count)
		return;
	json_begin(w->json, "code", '[', JSON_INLINE);
	for (size_t i = 0; i < count; i++) {
		const struct instruction_count *counts = &instructions[i].counts;

		json_begin(w->json, NULL, '{', JSON_INLINE);
		json_hex(w->json, "address", counts->address);
		json_string(w->json, "text",
			    disassembly_text(w->disassembly, &instructions[i], text));
		json_number(w->json, "count", counts->runs);
		put_cost(w, "cost", counts->cost);
		if (is_conditional_branch(counts))
			json_number(w->json, "taken", counts->taken);
		json_end(w->json);
	}
	json_end(w->json);
}

static void put_line(struct writer *w, const struct file_counts *file, unsigned int number)
{
	const struct line_count *line = file_line(file, number);
	const struct call_count *calls;
	size_t call_count = file_calls(file, number, &calls);
	char buffer[PATH_MAX];

	json_begin(w->json, NULL, '{', JSON_INLINE);
	json_string(w->json, "file", source_path_remap(w->options->paths, file->path, buffer));
	json_number(w->json, "line", number);
	json_string(w->json, "unit", cost_unit_name(w->lines->code->calls.unit));
	if (line) {
		json_string(w->json, "function", line->function->name);
		json_number(w->json, "count", line->count);
		if (!w->lines->from_records)
			json_number(w->json, "instructions", line->instructions);
		put_cost(w, "cost", line->cost);
		put_code(w, line);
	}
	put_calls(w, calls, call_count);
	json_end(w->json);
}

static void put_file(struct writer *w, const struct file_counts *file)
{
	for (size_t line = 0, call = 0; line < file->line_count || call < file->call_count;) {
		unsigned int number =
			MIN(line < file->line_count ? file->lines[line].at.line : UINT_MAX,
			    call < file->call_count ? file->calls[call].at.line : UINT_MAX);

		put_line(w, file, number);
		line += line < file->line_count && file->lines[line].at.line == number;
		while (call < file->call_count && file->calls[call].at.line == number)
			call++;
	}
}

int annotate_write_json(FILE *file, const struct line_profile *lines,
			struct disassembly *disassembly, const struct annotate_options *options)
{
	struct json json = { .file = file };
	struct writer writer = { &json, lines, disassembly, options };
	struct ranked_line *ranked;
	size_t count;
	int err = annotate_rank_lines(lines, options->most_lines, &ranked, &count);

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < count; i++)
		put_line(&writer, ranked[i].file, ranked[i].line->at.line);
	for (size_t i = 0; !options->most_lines && i < lines->files.count; i++)
		if (lines->files.items[i].ran || options->all)
			put_file(&writer, &lines->files.items[i]);
	json_end(&json);
	free(ranked);
	return err;
}
