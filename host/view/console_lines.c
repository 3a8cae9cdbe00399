#include "view/console_lines.h"

#include "base/text.h"

static int end_line(struct console_lines *lines, const struct core *core)
{
	const char *text = text_clean(lines->line, lines->size);

	lines->size = 0;
	return text[0] && !lines->is_unselected ? lines->emit(lines->ctx, core, text) : 0;
}

int console_lines_add(struct console_lines *lines, const struct point *point)
{
	const struct log_text *text = &point->text;
	int err = 0;

	if (text->from_tracer)
		return 0;
	lines->is_unselected = text->unselected;
	for (size_t i = 0; !err && i < text->size; i++) {
		char c = text->bytes[i];
		bool ends = c == '\n' || c == '\r', inside_character = (c & 0xc0) == 0x80;

		if (ends || lines->size >= CONSOLE_LINE_MAX + (inside_character ? 3 : 0))
			err = end_line(lines, point->core);
		if (!ends)
			lines->line[lines->size++] = c;
	}
	return err || !point->core ? err : end_line(lines, point->core);
}

int console_lines_finish(struct console_lines *lines)
{
	return end_line(lines, NULL);
}
