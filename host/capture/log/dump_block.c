#include "capture/log/dump_block.h"

#include <inttypes.h>

#include "base/util.h"
#include "capture/log/dump_description.h"
#include "capture/log/line_hashes.h"

#define LINE_BYTES FWTRACE_WIRE_DUMP_LINE_BYTES
/* Data waits for the closing description when the opening one is damaged: up to 40 MiB of it. */
#define HELD_LINES_MAX ((size_t)512 * 1024)

struct data_line {
	uint32_t index;
	uint8_t size;
	uint8_t bytes[LINE_BYTES];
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
	bool has_first_line; /* of the opening description */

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
	reader->held.count = 0;
	reader->has_first_line = false;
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

static int deliver(struct dump_reader *reader, const struct data_line *line)
{
	uint64_t offset = (uint64_t)line->index * LINE_BYTES;
	int status;

	/* A line that was held before the size was known may lie past the end. */
	if (offset + line->size > reader->size)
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

static int begin_buffer(struct dump_reader *reader)
{
	int status;

	description_interpret(&reader->description, &reader->info);
	reader->info.buffer.line = reader->first_line;
	reader->size = reader->info.buffer.size;
	reader->delivering = true;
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

static int close_dump(struct dump_reader *reader)
{
	int status = reader->delivering ? 0 : begin_buffer(reader);

	if (!reader->has_first_line && reader->previous_first_hash &&
	    reader->previous_first_hash == reader->description_hashes[0])
		diag_note_at(
			reader->diag, reader->name, reader->first_line,
			"this dump lacks its first line, and is described like the one before: it may be the same one, pasted again");
	if (status >= 0 && reader->size != BUFFER_SIZE_UNKNOWN) {
		note_missing(reader, howmany(reader->size - reader->delivered, LINE_BYTES));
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
			     "skipped a dump of version %" PRIu32 ": this program reads version %d",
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
	if (line.version != FWTRACE_WIRE_DUMP_VERSION)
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
static bool continues_dump(const struct dump_reader *reader, uint16_t skipped)
{
	if (!reader->first_line || reader->closing || reader->next_index > UINT32_MAX / LINE_BYTES)
		return false;
	if (reader->size == BUFFER_SIZE_UNKNOWN)
		return !reader->next_index || skipped <= INT16_MAX;
	return (reader->next_index + skipped) * LINE_BYTES < reader->size;
}

static int take_data(struct dump_reader *reader, const struct wire_line *wire)
{
	uint8_t bytes[CONSOLE_PAYLOAD_MAX];
	int size = wire_line_unpack(wire, bytes), status = 0;
	uint16_t skipped = wire->number - (uint16_t)reader->next_index;
	struct data_line line;

	if (reader->in_other_version || size <= 0 || size > LINE_BYTES)
		return 0;
	line.size = (uint8_t)size;
	memcpy(line.bytes, bytes, line.size);
	if (is_repeat(reader, wire))
		return 0;
	if (!continues_dump(reader, skipped)) {
		status = dump_reader_finish(reader);
		if (status < 0)
			return status;
		open_dump(reader);
		skipped = wire->number;
	}
	line.index = (uint32_t)(reader->next_index + skipped);
	reader->next_index = line.index + 1;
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
	if (item->wire_line.stream == FWTRACE_WIRE_STREAM_DATA && !reader->damaged_data++)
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

	int status = item->wire_line.stream == FWTRACE_WIRE_STREAM_DATA ?
			     take_data(reader, &item->wire_line) :
			     take_description(reader, &item->wire_line);

	return MIN(status, 0);
}
