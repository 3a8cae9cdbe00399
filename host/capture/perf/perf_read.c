/* Walks the records of a perf.data file, or of the stream that perf writes to a pipe. */
#include <inttypes.h>
#include <unistd.h>

#include "capture/dispatcher.h"
#include "capture/perf/perf.h"

/* The file header. */
#define PIPE_HEADER_SIZE   16
#define FILE_HEADER_SIZE   104
#define HEADER_ATTRS       24 /* a section: offset and size */
#define HEADER_DATA        40
#define HEADER_FEATURES    72
#define SECTION_SIZE       16
#define FEATURE_TRACING    (1u << 1)
#define FEATURE_BUILD_ID   (1u << 2)
#define BUILD_ID_TABLE_MAX (16 << 20)

#define RECORD_HEADER_SIZE 8

int perf_bad_record(const struct perf_reader *perf, const char *what, const char *why)
{
	return diag_fail(perf->input->diag, ERR_FORMAT, "%s: offset 0x%" PRIx64 ": %s %s",
			 perf->input->name, perf->record_offset, what, why);
}

/* False if the bytes do not start with a whole record. */
static bool parse_record(const uint8_t *bytes, size_t size, struct perf_record *record)
{
	size_t whole = size < RECORD_HEADER_SIZE ? 0 : read_le16(bytes + 6);

	if (whole < RECORD_HEADER_SIZE || whole > size)
		return false;
	*record = (struct perf_record){ read_le32(bytes), read_le16(bytes + 4),
					bytes + RECORD_HEADER_SIZE, whole - RECORD_HEADER_SIZE };
	return true;
}

static int read_records(struct perf_reader *perf, uint64_t end)
{
	struct input *input = perf->input;
	struct perf_record record;
	int err = 0;

	while (!err && input->offset < end) {
		const uint8_t *bytes;
		ssize_t size = input_peek(input, RECORD_HEADER_SIZE, &bytes);

		perf->record_offset = input->offset;
		if (size >= RECORD_HEADER_SIZE)
			size = input_peek(input, read_le16(bytes + 6), &bytes);
		if (size < 0 || (!size && end == UINT64_MAX))
			return (int)size;
		if (!parse_record(bytes, size, &record)) {
			diag_note(input->diag, "%s: offset 0x%" PRIx64 ": the records are %s here",
				  input->name, input->offset,
				  size >= RECORD_HEADER_SIZE &&
						  read_le16(bytes + 6) < RECORD_HEADER_SIZE ?
					  "damaged from" :
					  "cut off");
			return 0;
		}
		input_skip(input, RECORD_HEADER_SIZE + record.size);
		err = perf_take_record(perf, &record);
	}
	return err;
}

/* Reads ahead in a file or in memory, leaving the input where it is. */
static bool read_ahead(const struct input *input, uint64_t offset, void *bytes, size_t size)
{
	if (offset < input->offset || offset > input->size || size > input->size - offset)
		return false;
	if (input->fd >= 0)
		return pread(input->fd, bytes, size, (off_t)offset) == (ssize_t)size;
	memcpy(bytes, input->pending + (offset - input->offset), size);
	return true;
}

/* The table of build IDs lies after the records that need it, so it is read ahead. */
static int read_build_ids(struct perf_reader *perf, uint32_t features, uint64_t data_end)
{
	uint8_t section[SECTION_SIZE], *table;
	struct perf_record record;
	int err = 0;

	perf->saw_build_ids = !perf->input->live;
	if (!(features & FEATURE_BUILD_ID) ||
	    !read_ahead(perf->input, data_end + (features & FEATURE_TRACING ? SECTION_SIZE : 0),
			section, sizeof(section)))
		return 0;

	size_t size = MIN(read_le64(section + 8), BUILD_ID_TABLE_MAX);

	if (!(table = malloc(size + 1)))
		return diag_no_memory(perf->input->diag);
	if (!read_ahead(perf->input, read_le64(section), table, size))
		size = 0;
	for (size_t at = 0; !err && parse_record(table + at, size - at, &record);
	     at += RECORD_HEADER_SIZE + record.size) {
		record.type = PERF_RECORD_BUILD_ID;
		err = perf_take_record(perf, &record);
	}
	free(table);
	return err;
}

static int read_file(struct perf_reader *perf)
{
	struct input *input = perf->input;
	const uint8_t *bytes;
	ssize_t size = input_peek(input, PIPE_HEADER_SIZE, &bytes);
	int err;

	if (size >= PIPE_HEADER_SIZE && read_le64(bytes + 8) == PIPE_HEADER_SIZE) {
		perf->saw_build_ids = true;
		input_skip(input, PIPE_HEADER_SIZE);
		return read_records(perf, UINT64_MAX);
	}
	if (size < 0 || (size = input_peek(input, FILE_HEADER_SIZE, &bytes)) < 0)
		return (int)size;
	if (size < FILE_HEADER_SIZE)
		return perf_bad_record(perf, "the header", "is cut off");

	uint64_t attrs = read_le64(bytes + HEADER_ATTRS), data = read_le64(bytes + HEADER_DATA);
	uint64_t data_size = read_le64(bytes + HEADER_DATA + 8);

	if (data < FILE_HEADER_SIZE || data_size > UINT64_MAX - data)
		return perf_bad_record(perf, "the header", "puts the records outside the file");
	if ((err = read_build_ids(perf, read_le32(bytes + HEADER_FEATURES), data + data_size)))
		return err;
	if (attrs < data) {
		if ((err = input_discard(input, attrs)) ||
		    (size = input_peek(input, PERF_ATTR_SAMPLE_TYPE + 8, &bytes)) < 0)
			return err ? err : (int)size;
		if (size >= PERF_ATTR_SAMPLE_TYPE + 8)
			perf->sample_type = read_le64(bytes + PERF_ATTR_SAMPLE_TYPE);
	}
	if ((err = input_discard(input, data - input->offset)))
		return err;
	/* The size is 0 if perf was killed. */
	return read_records(perf, data_size ? data + data_size : UINT64_MAX);
}

static void report(struct perf_reader *perf)
{
	if (perf->buffers)
		perf_processes_note_unused(&perf->processes, perf->saw_build_ids);
	if (!perf->units.list.count)
		dispatcher_hint(perf->dispatcher, "it was not recorded with the cs_etm event");
	else if (!perf->buffers && !perf->announced_bytes)
		dispatcher_hint(perf->dispatcher, "the trace units wrote nothing");
	else if (!perf->buffers)
		dispatcher_hint(perf->dispatcher,
				"it announces %" PRIu64 " bytes of trace, but the data is missing",
				perf->announced_bytes);
	else if (perf->announced_bytes > perf->found_bytes)
		diag_note(perf->input->diag,
			  "%s: %" PRIu64 " of the %" PRIu64
			  " bytes of trace that it announces are missing",
			  perf->input->name, perf->announced_bytes - perf->found_bytes,
			  perf->announced_bytes);
}

int perf_read(struct input *input, struct dispatcher *dispatcher)
{
	struct perf_reader perf = { .input = input, .dispatcher = dispatcher };
	int err = perf_processes_init(&perf.processes, dispatcher->options->images, input->name,
				      input->diag);

	if (!err)
		err = read_file(&perf);
	/* Drain the pipe, so that its writer gets no SIGPIPE. */
	if (!err && input->live)
		err = input_discard(input, UINT64_MAX);
	if (err)
		dispatcher_abandon(dispatcher);
	else
		report(&perf);
	perf_processes_free(&perf.processes);
	free(perf.units.list.items);
	free(perf.fragments.items);
	free(perf.sources.items);
	return err;
}
