/* Delivers the buffers of a snapshot. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/dispatcher.h"
#include "capture/snapshot/snapshot.h"

#define NAME_SIZE 4096
/* A DSTREAM probe ends each 512 bytes that it captured with 8 of its own. */
#define DSTREAM_PAYLOAD 504
#define DSTREAM_TRAILER 8

/* What [source_buffers] says of one source and one buffer. */
struct buffer_link {
	const struct snapshot_device *device;
	char *buffer;
};

struct snapshot_reader {
	struct snapshot snapshot;
	struct ini_file trace;
	struct dispatcher *dispatcher;
	ARRAY(struct buffer_link) links;
	ARRAY(struct trace_source) sources; /* of the open buffer */
	unsigned int file_count;            /* of all buffers so far */
};

/* Takes the next name from a list with commas. False at its end. */
static bool next_name(const char **list, char name[NAME_SIZE])
{
	const char *start = *list + strspn(*list, ", \t");
	size_t length = strcspn(start, ",");

	*list = start + length;
	while (length && (start[length - 1] == ' ' || start[length - 1] == '\t'))
		length--;
	snprintf(name, NAME_SIZE, "%.*s", (int)length, start);
	return length;
}

static int read_links(struct snapshot_reader *reader, const struct ini_entry *entry)
{
	const struct snapshot *snapshot = &reader->snapshot;
	struct buffer_link link = { .device = snapshot_find_device(snapshot, entry->key) };
	char name[NAME_SIZE];

	for (const char *list = entry->value; next_name(&list, name);) {
		if (reader->links.count == SNAPSHOT_LINKS_MAX)
			return diag_fail(snapshot->diag, ERR_LIMIT,
					 "%s: [source_buffers] names more than %d buffers",
					 reader->trace.name, SNAPSHOT_LINKS_MAX);
		if (!(link.buffer = strdup(name)) || !array_push(&reader->links, link)) {
			free(link.buffer);
			return diag_no_memory(snapshot->diag);
		}
	}
	return 0;
}

static int add_source(struct snapshot_reader *reader, const struct snapshot_device *device)
{
	if (!device || !device->is_source || reader->sources.count == TRACE_ID_COUNT)
		return 0;
	return array_push(&reader->sources, device->source) ? 0 :
							      diag_no_memory(reader->snapshot.diag);
}

static int find_sources(struct snapshot_reader *reader, const char *buffer)
{
	const struct snapshot *snapshot = &reader->snapshot;
	int err = 0;

	reader->sources.count = 0;
	/* A snapshot with one buffer need not say that every source writes to it. */
	if (!ini_file_next(&reader->trace, "source_buffers", NULL)) {
		for (size_t i = 0; !err && i < snapshot->devices.count; i++)
			err = add_source(reader, &snapshot->devices.items[i]);
	}
	for (size_t i = 0; !err && i < reader->links.count; i++)
		if (!strcasecmp(reader->links.items[i].buffer, buffer))
			err = add_source(reader, reader->links.items[i].device);
	return err;
}

static int copy_file(struct dispatcher *dispatcher, struct input *input, bool is_dstream)
{
	for (;;) {
		uint64_t size = is_dstream ? DSTREAM_PAYLOAD : UINT64_MAX;
		int err = dispatcher_copy(dispatcher, input, &size);

		if (err || size || (err = input_discard(input, DSTREAM_TRAILER)))
			return err;
	}
}

/* A buffer is one or more files. Adds up their sizes or, if `size` is NULL, delivers them. */
static int read_files(struct snapshot_reader *reader, const char *files, bool is_dstream,
		      uint64_t *size)
{
	const struct snapshot *snapshot = &reader->snapshot;
	char name[NAME_SIZE];
	int err = 0;

	while (!err && next_name(&files, name)) {
		struct input input;
		char *path;

		if (size && ++reader->file_count > SNAPSHOT_BUFFERS_MAX)
			return diag_fail(snapshot->diag, ERR_LIMIT,
					 "%s: has more than %d files of trace", reader->trace.name,
					 SNAPSHOT_BUFFERS_MAX);
		if (!(err = snapshot_open_file(snapshot, name, snapshot->diag, &path, &input))) {
			dispatcher_watch_input(reader->dispatcher, &input);
			if (size)
				*size += input.size;
			else
				err = copy_file(reader->dispatcher, &input, is_dstream);
			input_close(&input);
		}
		free(path);
	}
	return err;
}

static enum framing framing_of_format(const char *format)
{
	return !strcasecmp(format, "source_data")       ? FRAMING_NONE :
	       !strcasecmp(format, "coresight")         ? FRAMING_MEMORY :
	       !strcasecmp(format, "dstream_coresight") ? FRAMING_TPIU :
							  FRAMING_AUTO;
}

static int read_buffer(struct snapshot_reader *reader, const char *section)
{
	const struct ini_file *trace = &reader->trace;
	struct dispatcher *dispatcher = reader->dispatcher;
	const char *files = ini_file_value(trace, section, "file");
	const char *name = ini_file_value(trace, section, "name");
	const char *wanted = dispatcher->options->buffer;
	struct capture_buffer buffer = {
		.trace.name = name,
		.trace.framing = framing_of_format(ini_file_value(trace, section, "format")),
	};
	bool is_dstream = buffer.trace.framing == FRAMING_TPIU;
	int err;

	if (!files[0] || !name[0])
		return diag_fail(dispatcher->diag, ERR_FORMAT, "%s: [%s] has no %s", trace->name,
				 section, name[0] ? "file" : "name");
	/* A buffer that was not asked for need not be readable. */
	if (wanted && strcasecmp(wanted, name))
		files = "";
	if ((err = find_sources(reader, name)) ||
	    (err = read_files(reader, files, is_dstream, &buffer.size)))
		return err;
	if (!reader->sources.count && files[0])
		dispatcher_hint(dispatcher,
				"%s: [source_buffers] joins no device of class trace_source to %s; "
				"check the names, or give --core or --protocol",
				trace->name, name);
	buffer.trace.sources = reader->sources.items;
	buffer.trace.source_count = reader->sources.count;
	if ((err = dispatcher->sink.begin(dispatcher, &buffer)) ||
	    (err = read_files(reader, files, is_dstream, NULL)))
		return err;
	return dispatcher->sink.end(dispatcher);
}

static int read_buffers(struct snapshot_reader *reader)
{
	const char *list = ini_file_value(&reader->trace, "trace_buffers", "buffers");
	char section[NAME_SIZE];
	int err = 0;

	if (!list[0])
		dispatcher_hint(reader->dispatcher, "%s lists no buffers", reader->trace.name);
	ini_file_for_each(entry, &reader->trace, "source_buffers") {
		if ((err = read_links(reader, entry)))
			return err;
	}
	for (int count = 0; !err && next_name(&list, section); count++) {
		if (count == SNAPSHOT_BUFFERS_MAX)
			return diag_fail(reader->snapshot.diag, ERR_LIMIT,
					 "%s: has more than %d buffers", reader->trace.name,
					 SNAPSHOT_BUFFERS_MAX);
		err = read_buffer(reader, section);
	}
	return err;
}

static int check_directory(const struct snapshot *snapshot)
{
	char *path = snapshot_file_path(snapshot, SNAPSHOT_INDEX);
	bool is_absent = path && access(path, F_OK) && errno == ENOENT;

	free(path);
	if (!is_absent)
		return 0;
	return diag_fail(snapshot->diag, ERR_FORMAT,
			 "%s: is a directory, and not a snapshot (it has no " SNAPSHOT_INDEX ")",
			 snapshot->directory);
}

static int read_metadata(struct snapshot_reader *reader, struct ini_file *index)
{
	struct snapshot *snapshot = &reader->snapshot;
	int err = check_directory(snapshot);

	if (err || (err = snapshot_read_ini(snapshot, SNAPSHOT_INDEX, index)))
		return err;

	const char *version = ini_file_value(index, "snapshot", "version");
	const char *metadata = ini_file_value(index, "trace", "metadata");

	if (strtoul(version, NULL, 10) > 1)
		return diag_fail(snapshot->diag, ERR_FORMAT,
				 "%s: is version %s of the format; only version 1 is known",
				 index->name, version);
	if (!metadata[0])
		return diag_fail(snapshot->diag, ERR_FORMAT,
				 "%s: [trace] has no metadata, so the snapshot holds no trace",
				 index->name);
	err = snapshot_read_ini(snapshot, metadata, &reader->trace);
	return err ? err : snapshot_read_devices(snapshot, index, &reader->trace);
}

int snapshot_read(const char *directory, struct dispatcher *dispatcher)
{
	struct snapshot_reader reader = {
		.snapshot = { .directory = directory, .diag = dispatcher->diag },
		.dispatcher = dispatcher,
	};
	struct ini_file index = { 0 };
	int err = read_metadata(&reader, &index);

	if (!err)
		err = read_buffers(&reader);
	if (err)
		dispatcher_abandon(dispatcher);
	snapshot_free_devices(&reader.snapshot);
	ini_file_free(&reader.trace);
	ini_file_free(&index);
	for (size_t i = 0; i < reader.links.count; i++)
		free(reader.links.items[i].buffer);
	free(reader.links.items);
	free(reader.sources.items);
	return err;
}
