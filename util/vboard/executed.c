#include "vboard/executed.h"

#include <stdarg.h>

#include "base/put.h"

#define LINE_MAX_SIZE 64

void executed_open(struct executed_list *list, FILE *file, bool traced_only, bool marks_returns)
{
	*list = (struct executed_list){ .file = file,
					.traced_only = traced_only,
					.marks_returns = marks_returns };
	executed_event(list, "fwtrace-vboard executed 1");
}

void executed_close(struct executed_list *list)
{
	executed_mark_pending(list, false);
	free(list->lines.items);
}

void executed_buffer_line(struct executed_list *list, const struct retired_instruction *instruction)
{
	static const char isa_names[][5] = {
		[ISA_A32] = "a32 ", [ISA_T32] = "t32 ", [ISA_A64] = "a64 "
	};
	char *out;

	if (!array_reserve(&list->lines, list->lines.count + LINE_MAX_SIZE))
		abort();
	out = put_hex(list->lines.items + list->lines.count, instruction->at.address, 1);
	out = put_decimal(put(out, " "), instruction->size);
	out = mempcpy(put(out, " "), isa_names[instruction->at.isa], 4);
	out = put(put_decimal(out, instruction->cycle), " ");
	out = mempcpy(out, instruction->passed ? "E -\n" : "N -\n", 4);
	list->lines.count = out - list->lines.items;
}

void executed_write_lines(struct executed_list *list, bool traced)
{
	char *lines = list->lines.items;
	size_t size = list->lines.count;

	list->lines.count = 0;
	if (!size || (!traced && list->traced_only))
		return;
	for (char *mark = lines; traced && (mark = memchr(mark, '-', lines + size - mark));)
		*mark = 'T';
	fwrite_unlocked(lines, 1, size, list->file);
}

void executed_event(struct executed_list *list, const char *format, ...)
{
	va_list arguments;

	if (!list->file)
		return;
	va_start(arguments, format);
	fputs("# ", list->file);
	vfprintf(list->file, format, arguments);
	fputc('\n', list->file);
	va_end(arguments);
}
