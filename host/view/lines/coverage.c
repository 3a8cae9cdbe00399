#include "view/lines/views.h"

#include <inttypes.h>

#include "base/quote.h"

static void count(struct coverage_part *part, uint64_t runs)
{
	part->found++;
	part->hit += runs != 0;
}

void coverage_add_file(struct coverage_totals *totals, const struct file_counts *file)
{
	for (size_t i = 0; i < file->line_count; i++)
		count(&totals->lines, file->lines[i].count);
	for (size_t i = 0; i < file->function_count; i++)
		count(&totals->functions, file->functions[i].calls);
	for (size_t i = 0; i < file->branch_count; i++) {
		count(&totals->branches, file->branches[i].taken);
		count(&totals->branches, file->branches[i].runs - file->branches[i].taken);
	}
}

struct coverage_totals coverage_add_up(const struct line_profile *lines)
{
	struct coverage_totals totals = { 0 };

	for (size_t i = 0; i < lines->files.count; i++)
		coverage_add_file(&totals, &lines->files.items[i]);
	return totals;
}

void coverage_drop_missing(struct line_profile *lines, const struct path_remaps *paths)
{
	struct source_problems problems = { 0 };
	char buffer[PATH_MAX];
	size_t kept = 0;

	for (size_t i = 0; i < lines->files.count; i++) {
		const struct file_counts *file = &lines->files.items[i];

		if (source_check(&problems, file, source_path_remap(paths, file->path, buffer)))
			lines->files.items[kept++] = *file;
	}
	source_note_problems(&problems,
			     kept ? "left out unless you give --keep-missing" :
				    "genhtml will need it",
			     lines->code->catalog->diag);
	if (kept)
		lines->files.count = kept;
}

/* lcov identifies a function by its name within a file, and a comma would end the name. */
static void put_name(FILE *out, const struct file_counts *file,
		     const struct function_count *counted)
{
	const struct function *function = counted->function;
	bool is_plain = !strchr(function->names.brief, ',');
	bool is_mangled = strcmp(function->names.brief, function->linkage_name) != 0;

	for (size_t i = 0; is_mangled && is_plain && i < file->function_count; i++)
		is_plain = &file->functions[i] == counted ||
			   strcmp(file->functions[i].function->names.brief, function->names.brief);

	char *name = strdup(is_plain ? function->names.brief : function->linkage_name);

	for (char *comma = name; comma && (comma = strchr(comma, ','));)
		*comma = ';';
	escape_line_between(out, "", name ? name : "?", "\n");
	free(name);
}

static void put_functions(FILE *out, const struct file_counts *file)
{
	for (size_t i = 0; i < file->function_count; i++) {
		fprintf(out, "FN:%u,", file->functions[i].at.line);
		put_name(out, file, &file->functions[i]);
	}
	for (size_t i = 0; i < file->function_count; i++) {
		fprintf(out, "FNDA:%" PRIu64 ",", file->functions[i].calls);
		put_name(out, file, &file->functions[i]);
	}
}

static void put_branches(FILE *out, const struct file_counts *file)
{
	for (size_t i = 0, block = 0; i < file->branch_count; i++) {
		const struct branch_count *branch = &file->branches[i];
		const uint64_t outcomes[] = { branch->taken, branch->runs - branch->taken };

		block = i && branch[-1].at.line == branch->at.line ? block + 1 : 0;
		for (size_t outcome = 0; outcome < ARRAY_SIZE(outcomes); outcome++) {
			fprintf(out, "BRDA:%u,%zu,%zu,", branch->at.line, block, outcome);
			if (branch->runs)
				fprintf(out, "%" PRIu64 "\n", outcomes[outcome]);
			else
				fputs("-\n", out);
		}
	}
}

static void put_part(FILE *out, const char *prefix, struct coverage_part part)
{
	fprintf(out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", prefix, part.found, prefix, part.hit);
}

void coverage_write_lcov(FILE *out, const struct line_profile *lines,
			 const struct path_remaps *paths)
{
	for (size_t i = 0; i < lines->files.count; i++) {
		const struct file_counts *file = &lines->files.items[i];
		struct coverage_totals totals = { 0 };
		char buffer[PATH_MAX];

		coverage_add_file(&totals, file);
		escape_line_between(out, "TN:\nSF:", source_path_remap(paths, file->path, buffer),
				    "\n");
		put_functions(out, file);
		put_part(out, "FN", totals.functions);
		put_branches(out, file);
		if (!lines->from_records)
			put_part(out, "BR", totals.branches);
		for (size_t j = 0; j < file->line_count; j++)
			fprintf(out, "DA:%u,%" PRIu64 "\n", file->lines[j].at.line,
				file->lines[j].count);
		put_part(out, "L", totals.lines);
		fputs("end_of_record\n", out);
	}
}
