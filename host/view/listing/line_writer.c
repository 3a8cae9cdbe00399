#include "view/listing/line_writer.h"

#include <stdarg.h>

void line_writer_init(struct line_writer *writer, struct output *output)
{
	writer->output = output;
	writer->next = writer->text;
}

int line_writer_flush(struct line_writer *writer)
{
	const struct output *output = writer->output;
	size_t size = writer->next - writer->text;

	writer->next = writer->text;
	if (fwrite(writer->text, 1, size, output->file) == size && !fflush(output->file))
		return 0;
	return diag_cannot_write(output->diag, output->name);
}

void line_writer_before_read(void *ctx, const struct input *input)
{
	/* A failure stays on the stream, for output_close() to find. */
	if (input->live)
		line_writer_flush(ctx);
}

int line_writer_print(struct line_writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(writer->next, LINE_WRITER_LINE_MAX, format, args);
	va_end(args);

	char *end = writer->next;

	/* Names come from the user's files, and must not break the line or drive the terminal. */
	for (; *end; end++)
		if ((uint8_t)*end < ' ' || *end == 0x7f)
			*end = '?';
	*end++ = '\n';
	return line_writer_commit(writer, end);
}
