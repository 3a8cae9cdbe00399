#include "capture/log/dump_block.h"

#include <inttypes.h>

#include "base/util.h"
#include "capture/log/dump_description.h"
#include "capture/log/dump_lz4.h"
#include "capture/log/line_hashes.h"
#include "capture/log/reformatter.h"

#define LINE_BYTES_MAX FWTRACE_WIRE_DUMP_V1_LINE_BYTES
/* Even where LZ4 gains nothing, its lines average more of the buffer than this. */
#define COMPRESSED_LINE_BYTES_MIN 32
/* The firmware's default. Any other would decode alike. */
#define USUAL_TRACE_ID 0x10
/* Data waits for the closing description when the opening one is damaged: up to 40 MiB of it. */
#define HELD_LINES_MAX ((size_t)512 * 1024)

struct data_line {
	uint32_t index;
	char stream;
	uint8_t size;
	uint8_t bytes[LINE_BYTES_MAX];
};

struct dump_reader {
	const char *name;
	const struct buffer_sink *sink;
	struct diag *diag;
	bool in_other_version;
	uint64_t line; /* of the log */

	/* The dump that is open. */
	uint64_t first_line; /* 0 if there is none */
	struct description description;
	bool closing;    /* the closing copy of the description has started */
	bool delivering; /* the sink's begin() has been called */
	uint64_t size, next_index, delivered;
	ARRAY(struct data_line) held;
	struct dump_info info;
	bool has_first_line;     /* of the opening description */
	unsigned int line_bytes; /* in a D line */

	bool is_compressed;
	struct dump_lz4 lz4;
	struct reformatter reformatter;
	uint64_t blocks_end; /* rebuilt frames may be fewer, so `delivered` can lag behind this */

	/* To recognise repeats, also of the last dump once it is closed. */
	struct line_hashes data_hashes;
	uint64_t first_index; /* of its line 0 in `data_hashes` */
	uint64_t description_hashes[DESCRIPTION_LINES_MAX], previous_first_hash;
	bool noted_foreign;

	/* Damaged lines that no dump has accounted for yet. */
	uint64_t damaged_data, damaged_data_line, damaged_description_line;
	uint64_t unread_line;
};

struct dump_reader *dump_reader_new(const char *name, const struct buffer_sink *sink,
				    struct diag *diag)
{
	struct dump_reader *reader = calloc(1, sizeof(*reader));

	if (reader) {
		reader->name = name;
		reader->sink = sink;
		reader->diag = diag;
	}
	return reader;
}

void dump_reader_free(struct dump_reader *reader)
{
	if (!reader)
		return;
	free(reader->held.items);
	free(reader->data_hashes.items);
	free(reader);
}

static void open_dump(struct dump_reader *reader)
{
	if (reader->first_line)
		return;
	reader->first_line = MAX(reader->line, 1);
	reader->closing = reader->delivering = false;
	reader->size = BUFFER_SIZE_UNKNOWN;
	reader->first_index += roundup(reader->next_index, LINE_NUMBERS);
	reader->next_index = reader->delivered = 0;
	reader->held.count = reader->blocks_end = reader->lz4.size = 0;
	reader->has_first_line = reader->is_compressed = false;
	reader->previous_first_hash = reader->description_hashes[0];
	memset(reader->description_hashes, 0, sizeof(reader->description_hashes));
}

static int skip_to(struct dump_reader *reader, uint64_t offset)
{
	uint64_t missing = offset - reader->delivered;

	if (offset <= reader->delivered)
		return 0;
	reader->delivered = offset;
	return reader->sink->gap(reader->sink->ctx, BUFFER_GAP_DAMAGED, missing);
}

/* What would reach past the blocks so far is left out. Only the byte before a gap can do that. */
static int deliver_frames(struct dump_reader *reader, const uint8_t *frames, size_t size)
{
	size = MIN(size, reader->blocks_end - reader->delivered);
	reader->delivered += size;
	return size ? reader->sink->data(reader->sink->ctx, frames, size) : 0;
}

/* Fills up to the end of the blocks so far, so that the next one has its place in the buffer. */
static int pad_frames(struct dump_reader *reader)
{
	int status = 0;

	while (status >= 0 && reader->delivered < reader->blocks_end) {
		uint8_t frame[REFORMATTER_FRAME_SIZE];

		reformatter_pad(&reader->reformatter, frame);
		status = deliver_frames(reader, frame, sizeof(frame));
	}
	reader->reformatter = (struct reformatter){ .id = reader->reformatter.id };
	return status;
}

static int deliver_block(struct dump_reader *reader, const struct dump_lz4_block *block)
{
	uint8_t frames[REFORMATTED_MAX(sizeof(block->bytes))];
	int status = 0;

	if (block->offset > reader->blocks_end && (status = pad_frames(reader)) >= 0)
		status = skip_to(reader, block->offset);
	if (status < 0)
		return status;
	reader->blocks_end = (uint64_t)block->offset + block->length;
	if (reader->info.buffer.trace.framing == FRAMING_MEMORY)
		return deliver_frames(
			reader, frames,
			reformatter_feed(&reader->reformatter, block->bytes, block->size, frames));
	reader->delivered = reader->blocks_end;
	return block->size ? reader->sink->data(reader->sink->ctx, block->bytes, block->size) : 0;
}

/* A block that cannot be used shows as a gap before the next. */
static int deliver_compressed(struct dump_reader *reader, const struct data_line *line)
{
	struct dump_lz4_block block;

	dump_lz4_add(&reader->lz4, line->index, line->bytes, line->size);
	if (line->stream != FWTRACE_WIRE_DUMP_STREAM_BLOCK_END ||
	    !dump_lz4_end_block(&reader->lz4, &block) || block.offset < reader->blocks_end ||
	    (uint64_t)block.offset + block.length > reader->size)
		return 0;
	return deliver_block(reader, &block);
}

static int deliver(struct dump_reader *reader, const struct data_line *line)
{
	uint64_t offset = (uint64_t)line->index * reader->line_bytes;
	int status;

	if (reader->is_compressed)
		return deliver_compressed(reader, line);
	/* A line that was held before the size was known may lie past the end. */
	if (offset + line->size > reader->size || line->size > reader->line_bytes)
		return 0;
	status = skip_to(reader, offset);
	if (status < 0)
		return status;
	reader->delivered += line->size;
	return reader->sink->data(reader->sink->ctx, line->bytes, line->size);
}

static void note_description(const struct dump_reader *reader)
{
	const struct dump_info *info = &reader->info;
	const char *advice = info->buffer.trace.source_count ?
				     "" :
				     "; give --core, and --reg for any trace options";

	if (!reader->description.started)
		diag_note_at(reader->diag, reader->name, reader->first_line,
			     "the dump's description is missing%s", advice);
	else if (info->missing_keys[0])
		diag_note_at(reader->diag, reader->name, reader->first_line,
			     "the dump's description is damaged: it lacks %s%s", info->missing_keys,
			     advice);
	else if (!description_is_complete(&reader->description))
		diag_note_at(reader->diag, reader->name, reader->first_line,
			     "the dump's description is damaged, but can be used");
	if (info->unflushed)
		diag_note_at(
			reader->diag, reader->name, reader->first_line,
			"the trace did not stop cleanly, so its last instructions may be missing");
}

/* With no description, the longest line tells the version. */
static unsigned int find_line_bytes(const struct dump_reader *reader)
{
	unsigned int longest = 0;

	if (reader->description.started)
		return reader->description.version == 1 ? FWTRACE_WIRE_DUMP_V1_LINE_BYTES :
							  FWTRACE_WIRE_DUMP_LINE_BYTES;
	for (size_t n = 0; n < reader->held.count; n++)
		longest = MAX(longest, reader->held.items[n].size);
	return longest == FWTRACE_WIRE_DUMP_LINE_BYTES ? longest : FWTRACE_WIRE_DUMP_V1_LINE_BYTES;
}

static void prepare_to_decompress(struct dump_reader *reader)
{
	struct capture_buffer *buffer = &reader->info.buffer;

	reader->reformatter =
		(struct reformatter){ .id = buffer->trace.source_count ? reader->info.source.id :
									 USUAL_TRACE_ID };
	/* Blocks have no formatter frames, and it is unknown whether to rebuild them. */
	if (buffer->trace.framing == FRAMING_AUTO) {
		buffer->trace.framing = FRAMING_NONE;
		buffer->size = BUFFER_SIZE_UNKNOWN;
	}
}

static int begin_buffer(struct dump_reader *reader)
{
	int status;

	description_interpret(&reader->description, &reader->info);
	reader->info.buffer.line = reader->first_line;
	reader->size = reader->info.buffer.size;
	reader->delivering = true;
	reader->line_bytes = find_line_bytes(reader);
	if (reader->is_compressed)
		prepare_to_decompress(reader);
	note_description(reader);
	status = reader->sink->begin(reader->sink->ctx, &reader->info.buffer);
	for (size_t n = 0; status >= 0 && n < reader->held.count; n++)
		status = deliver(reader, &reader->held.items[n]);
	reader->held.count = 0;
	return status;
}

static void note_missing(struct dump_reader *reader, uint64_t count)
{
	reader->damaged_data -= MIN(reader->damaged_data, count);
	if (count)
		diag_note_at(reader->diag, reader->name, reader->line,
			     "%" PRIu64 " line%s of the dump damaged or missing", count,
			     plural(count));
}

static void note_missing_end(struct dump_reader *reader)
{
	uint64_t missing = reader->size - reader->delivered;

	if (!reader->is_compressed) {
		note_missing(reader, howmany(missing, reader->line_bytes));
	} else if (missing) {
		/* How many lines those bytes made is unknown. */
		reader->damaged_data = 0;
		diag_note_at(reader->diag, reader->name, reader->line,
			     "the dump's last %" PRIu64 " byte%s damaged or missing", missing,
			     missing == 1 ? " is" : "s are");
	}
}

static int close_dump(struct dump_reader *reader)
{
	int status = reader->delivering ? 0 : begin_buffer(reader);

	if (!reader->has_first_line && reader->previous_first_hash &&
	    reader->previous_first_hash == reader->description_hashes[0])
		diag_note_at(
			reader->diag, reader->name, reader->first_line,
			"this dump lacks its first line, and is described like the one before: it may be the same one, pasted again");
	if (status >= 0)
		status = pad_frames(reader);
	if (status >= 0 && reader->size != BUFFER_SIZE_UNKNOWN) {
		note_missing_end(reader);
		status = skip_to(reader, reader->size);
	}
	return status < 0 ? status : reader->sink->end(reader->sink->ctx);
}

int dump_reader_finish(struct dump_reader *reader)
{
	int status = 0;

	if (!reader->first_line)
		return 0;
	if (reader->next_index || reader->size != BUFFER_SIZE_UNKNOWN) {
		status = close_dump(reader);
	} else {
		diag_note_at(reader->diag, reader->name, reader->first_line,
			     "part of a dump's description, with no trace");
		if (!reader->unread_line)
			reader->unread_line = reader->first_line;
	}
	reader->first_line = 0;
	description_clear(&reader->description);
	return MIN(status, 0);
}

static int skip_other_version(struct dump_reader *reader, uint32_t version)
{
	if (!reader->in_other_version)
		diag_note_at(reader->diag, reader->name, reader->line,
			     "skipped a dump of version %" PRIu32
			     ": this program reads up to version %d",
			     version, FWTRACE_WIRE_DUMP_VERSION);
	reader->in_other_version = true;
	return dump_reader_finish(reader);
}

/* A reboot may send the very same dump, but that starts with the opening copy's first line. */
static bool repeats_description(const struct dump_reader *reader,
				const struct description_line *line, uint64_t hash)
{
	if (reader->description_hashes[line->index] != hash)
		return false;
	return reader->first_line ? !line->closing && line->index : line->closing;
}

static int take_description(struct dump_reader *reader, const struct wire_line *wire)
{
	struct description_line line;

	if (!description_line_parse(wire, &line))
		return 0;
	if (!dump_version_is_known(line.version))
		return skip_other_version(reader, line.version);
	reader->in_other_version = false;

	uint64_t hash = wire_line_hash(wire);

	if (repeats_description(reader, &line, hash))
		return 0;
	if (!description_accepts(&reader->description, &line) ||
	    (!line.closing && (reader->next_index || reader->closing))) {
		int status = dump_reader_finish(reader);

		if (status < 0)
			return status;
	}
	open_dump(reader);
	description_add(&reader->description, &line);
	reader->description_hashes[line.index] = hash;
	reader->has_first_line |= !line.closing && !line.index;
	if (!reader->delivering)
		reader->size = description_size(&reader->description);
	reader->closing = line.closing;
	return line.closing && line.last ? dump_reader_finish(reader) : 0;
}

/* A terminal, or an overlapping paste, can repeat lines. */
static bool is_repeat(struct dump_reader *reader, const struct wire_line *wire)
{
	uint16_t back = reader->next_index - 1 - wire->number;
	bool is_open = reader->first_line;

	if (back >= reader->next_index || (is_open && back == UINT16_MAX))
		return false;
	/* Line 0 may start a dump that has lost its opening description. */
	if (!wire->number && !(is_open && (reader->has_first_line || !back)))
		return false;

	const uint64_t *hash = line_hashes_get(&reader->data_hashes,
					       reader->first_index + reader->next_index - 1 - back);

	if (hash && *hash == wire_line_hash(wire))
		return true;
	if (hash && is_open && !reader->closing && back <= INT16_MAX && !reader->noted_foreign) {
		diag_note_at(
			reader->diag, reader->name, reader->line,
			"a line has an earlier line's number but other content: a second board, or a reboot whose start is missing");
		reader->noted_foreign = true;
	}
	/* With no hash it was missing the first time, and that loss has been reported. */
	return !hash && is_open && !reader->closing && back <= INT16_MAX;
}

/* Line numbers wrap at 16 bits, so `skipped` is the fewest lines that can be missing. */
static bool continues_dump(const struct dump_reader *reader, bool is_compressed, uint16_t skipped)
{
	uint64_t index = reader->next_index + skipped;

	if (!reader->first_line || reader->closing ||
	    reader->next_index > UINT32_MAX / LINE_BYTES_MAX ||
	    (reader->next_index && is_compressed != reader->is_compressed))
		return false;
	if (reader->size == BUFFER_SIZE_UNKNOWN)
		return !reader->next_index || skipped <= INT16_MAX;
	if (is_compressed)
		return index <= reader->size / COMPRESSED_LINE_BYTES_MIN + 1;
	return index * find_line_bytes(reader) < reader->size;
}

static int take_data(struct dump_reader *reader, const struct wire_line *wire)
{
	uint8_t bytes[CONSOLE_PAYLOAD_MAX];
	int size = wire_line_unpack(wire, bytes), status = 0;
	uint16_t skipped = wire->number - (uint16_t)reader->next_index;
	struct data_line line;

	if (reader->in_other_version || size <= 0 || size > LINE_BYTES_MAX)
		return 0;
	line.stream = wire->stream;
	line.size = (uint8_t)size;
	memcpy(line.bytes, bytes, line.size);
	if (is_repeat(reader, wire))
		return 0;
	if (!continues_dump(reader, is_compressed_stream(wire->stream), skipped)) {
		status = dump_reader_finish(reader);
		if (status < 0)
			return status;
		open_dump(reader);
		skipped = wire->number;
	}
	line.index = (uint32_t)(reader->next_index + skipped);
	reader->next_index = line.index + 1;
	reader->is_compressed = is_compressed_stream(wire->stream);
	if (!line_hashes_put(&reader->data_hashes, reader->first_index + line.index,
			     wire_line_hash(wire)))
		return diag_no_memory(reader->diag);
	note_missing(reader, skipped);

	if (!reader->delivering &&
	    (description_is_complete(&reader->description) || reader->held.count == HELD_LINES_MAX))
		status = begin_buffer(reader);
	if (status < 0)
		return status;
	if (reader->delivering)
		return deliver(reader, &line);
	return array_push(&reader->held, line) ? 0 : diag_no_memory(reader->diag);
}

/* Each copy of the description mends the other, so damage to one matters only outside a dump. */
static void take_damaged(struct dump_reader *reader, const struct console_item *item)
{
	if (reader->in_other_version)
		return;
	if (is_dump_data_stream(item->wire_line.stream) && !reader->damaged_data++)
		reader->damaged_data_line = item->line;
	if (item->wire_line.stream == FWTRACE_WIRE_STREAM_DESCRIPTION && !reader->first_line &&
	    !reader->damaged_description_line)
		reader->damaged_description_line = item->line;
}

uint64_t dump_reader_unread_line(const struct dump_reader *reader)
{
	if (reader->unread_line)
		return reader->unread_line;
	return reader->damaged_data ? reader->damaged_data_line : reader->damaged_description_line;
}

int dump_reader_item(struct dump_reader *reader, const struct console_item *item)
{
	if (item->kind == CONSOLE_BAD_WIRE_LINE)
		take_damaged(reader, item);
	if (!dump_reader_owns(item))
		return 0;
	reader->line = item->line;
	reader->damaged_description_line = 0;

	int status = is_dump_data_stream(item->wire_line.stream) ?
			     take_data(reader, &item->wire_line) :
			     take_description(reader, &item->wire_line);

	return MIN(status, 0);
}
