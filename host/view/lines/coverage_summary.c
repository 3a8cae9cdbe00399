#include <inttypes.h>

#include "base/quote.h"
#include "view/lines/views.h"

#define NUMBERS_SIZE 48
#define WIDTH        100
#define LABEL_WIDTH  22

/* A list after a label, wrapped. An empty one prints nothing. */
struct list {
	FILE *out;
	const char *label;
	size_t column;
};

static void put_item(struct list *list, const char *text)
{
	if (!list->column || list->column + strlen(text) + 2 >= WIDTH) {
		fprintf(list->out, "%s%*s ", list->column ? ",\n" : "", LABEL_WIDTH,
			list->column ? "" : list->label);
		list->column = LABEL_WIDTH + 1;
	} else {
		fputs(", ", list->out);
		list->column += 2;
	}
	escape_line(list->out, text);
	list->column += strlen(text);
}

static void put_numbers(struct list *list, unsigned int first, unsigned int last)
{
	char text[NUMBERS_SIZE];

	snprintf(text, sizeof(text), first == last ? "%u" : "%u-%u", first, last);
	put_item(list, text);
}

static void end_list(const struct list *list)
{
	if (list->column)
		fputc('\n', list->out);
}

static void put_missed_functions(FILE *out, const struct file_counts *file)
{
	struct list list = { out, "never called:", 0 };

	for (size_t i = 0; i < file->function_count; i++)
		if (!file->functions[i].calls)
			put_item(&list, file->functions[i].function->name);
	end_list(&list);
}

static void put_missed_lines(FILE *out, const struct file_counts *file)
{
	struct list list = { out, "lines not reached:", 0 };

	for (size_t first = 0, last = 0; first < file->line_count; first = ++last) {
		if (file->lines[first].count)
			continue;
		while (last + 1 < file->line_count && !file->lines[last + 1].count)
			last++;
		put_numbers(&list, file->lines[first].at.line, file->lines[last].at.line);
	}
	end_list(&list);
}

static void put_one_way_branches(FILE *out, const struct file_counts *file)
{
	struct list list = { out, "went one way only:", 0 };
	unsigned int listed = 0;

	for (size_t i = 0; i < file->branch_count; i++) {
		const struct branch_count *branch = &file->branches[i];

		if (branch->runs && (!branch->taken || branch->taken == branch->runs) &&
		    branch->at.line != listed) {
			listed = branch->at.line;
			put_numbers(&list, listed, listed);
		}
	}
	end_list(&list);
}

static void put_part(FILE *out, struct coverage_part part)
{
	char text[NUMBERS_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64 "/%" PRIu64, part.hit, part.found);
	/* Rounded down, so that 100% means all. */
	if (part.found)
		fprintf(out, "%11s %3" PRIu64 "%%", text, 100 * part.hit / part.found);
	else
		fprintf(out, "%11s     ", "-");
}

static void put_row(FILE *out, const struct line_profile *lines,
		    const struct coverage_totals *totals, const char *name)
{
	if (!lines->from_records)
		put_part(out, totals->lines);
	put_part(out, totals->functions);
	if (!lines->from_records)
		put_part(out, totals->branches);
	escape_line_between(out, "  ", name, "\n");
}

void coverage_write_summary(FILE *out, const struct line_profile *lines,
			    const struct path_remaps *paths)
{
	const struct coverage_totals all = coverage_add_up(lines);

	if (lines->from_records)
		fprintf(out, "%16s  file\n", "functions");
	else
		fprintf(out, "%16s%16s%16s  file\n", "lines", "functions", "branches");
	for (size_t i = 0; i < lines->files.count; i++) {
		const struct file_counts *file = &lines->files.items[i];
		struct coverage_totals totals = { 0 };
		char buffer[PATH_MAX];

		coverage_add_file(&totals, file);
		put_row(out, lines, &totals, source_path_remap(paths, file->path, buffer));
		put_missed_functions(out, file);
		if (!lines->from_records && file->ran)
			put_missed_lines(out, file);
		put_one_way_branches(out, file);
	}
	put_row(out, lines, &all, "in all");
}
