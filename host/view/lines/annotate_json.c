#include <inttypes.h>

#include "base/quote.h"
#include "view/lines/annotate.h"

struct writer {
	FILE *file;
	const struct line_profile *lines;
	struct disassembly *disassembly;
	const struct annotate_options *options;
	size_t written;
};

static void put_cost(const struct writer *w, const char *name, uint64_t cost)
{
	if (w->lines->code->calls.unit)
		fprintf(w->file, ", \"%s\": %" PRIu64, name, cost);
}

static void put_calls(const struct writer *w, const struct call_count *calls, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ", {\"function\": " : ", \"callees\": [{\"function\": ", w->file);
		quote_json(w->file, calls[i].callee->name);
		fprintf(w->file, ", \"calls\": %" PRIu64, calls[i].calls);
		put_cost(w, "total", calls[i].total);
		fputs(i + 1 < count ? "}" : "}]", w->file);
	}
}

static void put_code(const struct writer *w, const struct line_count *line)
{
	const struct placed_instruction *instructions;
	size_t count = disassembly_of_line(w->disassembly, &line->at, &instructions);
	char text[DISASSEMBLY_TEXT_MAX];

	for (size_t i = 0; i < count; i++) {
		const struct instruction_count *counts = &instructions[i].counts;

		fprintf(w->file,
			"%s{\"address\": \"0x%" PRIx64 "\", \"text\": ", i ? ", " : ", \"code\": [",
			counts->address);
		quote_json(w->file, disassembly_text(w->disassembly, &instructions[i], text));
		fprintf(w->file, ", \"count\": %" PRIu64, counts->runs);
		put_cost(w, "cost", counts->cost);
		if (is_conditional_branch(counts))
			fprintf(w->file, ", \"taken\": %" PRIu64, counts->taken);
		fputs(i + 1 < count ? "}" : "}]", w->file);
	}
}

static void put_line(struct writer *w, const struct file_counts *file, unsigned int number)
{
	const struct line_count *line = file_line(file, number);
	const struct call_count *calls;
	size_t call_count = file_calls(file, number, &calls);
	char buffer[PATH_MAX];

	fputs(w->written++ ? ",\n  {\"file\": " : "\n  {\"file\": ", w->file);
	quote_json(w->file, source_path_now(w->options->paths, file->path, buffer));
	fprintf(w->file, ", \"line\": %u, \"unit\": \"%s\"", number,
		cost_unit_name(w->lines->code->calls.unit));
	if (line) {
		fputs(", \"function\": ", w->file);
		quote_json(w->file, line->function->name);
		fprintf(w->file, ", \"count\": %" PRIu64, line->count);
		if (!w->lines->from_records)
			fprintf(w->file, ", \"instructions\": %" PRIu64, line->instructions);
		put_cost(w, "cost", line->cost);
		put_code(w, line);
	}
	put_calls(w, calls, call_count);
	fputc('}', w->file);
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
	struct writer writer = { file, lines, disassembly, options, 0 };
	struct ranked_line *ranked;
	size_t count;
	int err = annotate_rank_lines(lines, options->most_lines, &ranked, &count);

	fputc('[', file);
	for (size_t i = 0; i < count; i++)
		put_line(&writer, ranked[i].file, ranked[i].line->at.line);
	for (size_t i = 0; !options->most_lines && i < lines->files.count; i++)
		if (lines->files.items[i].ran || options->all)
			put_file(&writer, &lines->files.items[i]);
	fputs("\n]\n", file);
	free(ranked);
	return err;
}
