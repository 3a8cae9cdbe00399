/* Turns the dump lines of a console log into CoreSight buffers: docs/formats/dump.md. */
#pragma once

#include "capture/buffer.h"
#include "capture/log/console.h"

static inline bool is_compressed_stream(char stream)
{
	return stream == FWTRACE_WIRE_DUMP_STREAM_BLOCK ||
	       stream == FWTRACE_WIRE_DUMP_STREAM_BLOCK_END;
}

static inline bool is_dump_data_stream(char stream)
{
	return stream == FWTRACE_WIRE_STREAM_DATA || is_compressed_stream(stream);
}

static inline bool is_dump_stream(char stream)
{
	return stream == FWTRACE_WIRE_STREAM_DESCRIPTION || is_dump_data_stream(stream);
}

/* False for a damaged line, which adds nothing to a dump. */
static inline bool dump_reader_owns(const struct console_item *item)
{
	return item->kind == CONSOLE_WIRE_LINE && is_dump_stream(item->wire_line.stream);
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

/*
 * Most damaged lines show as gaps in their dump. This is the first one that does not, as when no
 * line of its dump is whole; 0 if there is none. Ask after dump_reader_finish().
 */
uint64_t dump_reader_unread_line(const struct dump_reader *reader);
