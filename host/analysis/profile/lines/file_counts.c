/* Each file's part of a line profile. */
#include "analysis/profile/lines/line_profile.h"

int source_line_compare(const struct source_line *a, const struct source_line *b)
{
	int order = a->file == b->file ? 0 : strcmp(a->file, b->file);

	return order ? order : COMPARE(a->line, b->line);
}

/* Finds one file's items in a sorted array, searching on from index `*next`. */
static const void *slice(const void *items, size_t count, size_t size, const char *path,
			 size_t *next, size_t *found)
{
	for (*found = 0; *next < count; ++*next) {
		const struct source_line *at = (const void *)((const char *)items + *next * size);
		int order = strcmp(at->file, path);

		if (order > 0)
			break;
		*found += !order;
	}
	return *found ? (const char *)items + (*next - *found) * size : NULL;
}

#define SLICE(array, path, next, found) \
	slice((array)->items, (array)->count, sizeof(*(array)->items), path, next, found)

bool line_profile_split(struct line_profile *lines)
{
	for (size_t line = 0, function = 0, branch = 0, call = 0; line < lines->lines.count;) {
		struct file_counts file = { .path = lines->lines.items[line].at.file };

		file.lines = SLICE(&lines->lines, file.path, &line, &file.line_count);
		file.functions =
			SLICE(&lines->functions, file.path, &function, &file.function_count);
		file.branches = SLICE(&lines->branches, file.path, &branch, &file.branch_count);
		file.calls = SLICE(&lines->calls, file.path, &call, &file.call_count);
		for (size_t i = 0; i < file.line_count; i++) {
			file.cost += file.lines[i].cost;
			file.ran |= file.lines[i].count != 0;
		}
		if (!array_push(&lines->files, file))
			return false;
	}
	return true;
}

/* The index of the first item at or after a line. Each item starts with its source_line. */
static size_t seek_line(const void *items, size_t count, size_t size, uint64_t line)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct source_line *at = (const void *)((const char *)items + middle * size);

		if (at->line < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct line_count *file_line(const struct file_counts *file, uint64_t line)
{
	size_t index = seek_line(file->lines, file->line_count, sizeof(*file->lines), line);

	return index < file->line_count && file->lines[index].at.line == line ?
		       &file->lines[index] :
		       NULL;
}

size_t file_calls(const struct file_counts *file, uint64_t line, const struct call_count **calls)
{
	size_t first = seek_line(file->calls, file->call_count, sizeof(**calls), line);
	size_t end = seek_line(file->calls, file->call_count, sizeof(**calls), line + 1);

	*calls = end > first ? &file->calls[first] : NULL;
	return end - first;
}
