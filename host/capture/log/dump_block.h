/* Turns the E and D lines of a console log into CoreSight buffers: docs/formats/dump.md. */
#pragma once

#include "capture/buffer.h"
#include "capture/log/console.h"

/* False for a damaged line: it shows as a hole in the numbering, like one that never came. */
static inline bool dump_reader_owns(const struct console_item *item)
{
	return item->kind == CONSOLE_WIRE_LINE &&
	       (item->wire_line.stream == FWTRACE_WIRE_STREAM_DESCRIPTION ||
		item->wire_line.stream == FWTRACE_WIRE_STREAM_DATA);
}

struct dump_reader;

/* `name` is the log's, for notes. It and the sink must outlive the reader. NULL with no memory. */
struct dump_reader *dump_reader_new(const char *name, const struct buffer_sink *sink,
				    struct diag *diag);
void dump_reader_free(struct dump_reader *reader);

/* Takes the log's items in order, and ignores those that are no part of a dump. */
int dump_reader_item(struct dump_reader *reader, const struct console_item *item);

/* Ends the dump that is open, if any. The reader can be given more items afterwards. */
int dump_reader_finish(struct dump_reader *reader);
