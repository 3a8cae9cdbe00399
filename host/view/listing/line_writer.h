/* An output buffer in which lines are built in place, since listings have millions of them. */
#pragma once

#include "base/input.h"
#include "base/output.h"
#include "base/util.h"

#define LINE_WRITER_LINE_MAX 2048

struct line_writer {
	struct output *output;
	char *next; /* there is always room here for LINE_WRITER_LINE_MAX characters */
	char text[64 * 1024];
};

void line_writer_init(struct line_writer *writer, struct output *output);
/* Returns 0 or ERR_IO. */
int line_writer_flush(struct line_writer *writer);
/* As an input's before_read(), with the writer as `ctx`: flushes before a live input waits. */
void line_writer_before_read(void *ctx, const struct input *input);

/* Keeps what was written from `next` up to `end`. */
static inline int line_writer_commit(struct line_writer *writer, char *end)
{
	writer->next = end;
	if (likely(end <= writer->text + sizeof(writer->text) - LINE_WRITER_LINE_MAX))
		return 0;
	return line_writer_flush(writer);
}

/* For infrequent lines. Adds the newline. */
__attribute__((format(printf, 2, 3))) int line_writer_print(struct line_writer *writer,
							    const char *format, ...);
