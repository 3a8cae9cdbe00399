/*
 * lcov 2 refuses a tracefile whose records disagree, as those of machine code may. It takes a
 * function to have every line from its own up to the next function's. Records are left out, never
 * changed.
 */
#include "view/lines/views.h"

#include <limits.h>

/* A line that ran must have a branch that was evaluated, if it has any. */
static size_t drop_unevaluated_branches(struct file_counts *file)
{
	size_t count = file->branch_count, kept = 0;

	for (size_t first = 0, end; first < count; first = end) {
		unsigned int number = file->branches[first].at.line;
		const struct line_count *line = file_line(file, number);
		bool evaluated = false;

		for (end = first; end < count && file->branches[end].at.line == number; end++)
			evaluated |= file->branches[end].runs != 0;
		for (size_t i = first; line && evaluated == !!line->count && i < end; i++)
			file->branches[kept++] = file->branches[i];
	}
	file->branch_count = kept;
	return count - kept;
}

/* lcov takes the functions of one line, such as a template's instances, as names of one function.
 */
static bool was_called(const struct file_counts *file, size_t index)
{
	unsigned int line = file->functions[index].at.line;

	while (index && file->functions[index - 1].at.line == line)
		index--;
	for (; index < file->function_count && file->functions[index].at.line == line; index++)
		if (file->functions[index].calls)
			return true;
	return false;
}

/* Whether a line from `start` up to `end` ran, as part of a function that is declared at `outer`.
 */
static bool runs_on(const struct file_counts *file, unsigned int outer, unsigned int start,
		    unsigned int end)
{
	for (size_t i = PARTITION_POINT(j, file->line_count, file->lines[j].at.line < start);
	     i < file->line_count && file->lines[i].at.line < end; i++) {
		struct source_line declared = file->lines[i].function->declared;

		if (file->lines[i].count && declared.file && declared.line == outer &&
		    !strcmp(declared.file, file->path))
			return true;
	}
	return false;
}

/*
 * A function that never ran must have no line that did. One that is nested in a function that ran,
 * as a lambda is, would be given the rest of that function.
 */
static size_t drop_nested_functions(struct file_counts *file)
{
	struct function_count *functions = file->functions;
	size_t count = file->function_count, kept = 0;

	for (size_t first = 0, end = 0; first < count; first = end) {
		if (was_called(file, first)) {
			functions[kept++] = functions[end++];
			continue;
		}
		while (end < count && !was_called(file, end))
			end++;

		unsigned int outer = kept ? functions[kept - 1].at.line : 0;
		size_t nested = first;

		for (size_t i = first; kept && i < end; i++)
			if (runs_on(file, outer, functions[i].at.line,
				    i + 1 < count ? functions[i + 1].at.line : UINT_MAX))
				nested = i + 1;
		for (size_t i = nested; i < end; i++)
			if (!file_line(file, functions[i].at.line)->count)
				functions[kept++] = functions[i];
	}
	file->function_count = kept;
	return count - kept;
}

/* The lines that are still in conflict have instructions that the optimiser put in other functions.
 */
static size_t drop_stray_lines(struct file_counts *file)
{
	size_t count = file->line_count, kept = 0, next = 0;

	for (size_t i = 0; i < count; i++) {
		while (next < file->function_count &&
		       file->functions[next].at.line <= file->lines[i].at.line)
			next++;
		if (!file->lines[i].count || !next || was_called(file, next - 1))
			file->lines[kept++] = file->lines[i];
	}
	file->line_count = kept;
	return count - kept;
}

struct lcov_omissions coverage_fit_to_lcov(struct line_profile *lines)
{
	struct lcov_omissions omitted = { 0 };

	for (size_t i = 0; i < lines->files.count; i++) {
		struct file_counts *file = &lines->files.items[i];

		omitted.functions += drop_nested_functions(file);
		omitted.lines += drop_stray_lines(file);
		omitted.branches += 2 * drop_unevaluated_branches(file);
	}
	return omitted;
}
