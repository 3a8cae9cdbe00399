/*
 * The trace of a snapshot. The format has no way to mark a gap, so each unbroken piece of a buffer
 * becomes a buffer of its own. Formatter frames from a trace port are saved as if in memory.
 */
#include "pipeline/pipeline.h"

#include <unistd.h>

#include "capture/snapshot/snapshot_metadata.h"
#include "decode/coresight/capture_decode.h"

struct snapshot_writer {
	struct staged_directory directory;
	struct snapshot_metadata metadata;

	const struct capture_buffer *buffer;
	/* Bytes are saved as they come, until the decoder finds formatter frames. */
	bool is_formatted;
	uint64_t unframed_bytes;
	/* The offset after each gap. The decoder may report formatter frames much later. */
	ARRAY(uint64_t) gaps;
	size_t gaps_passed;
	size_t pieces; /* that are complete */
	FILE *file;
	uint64_t piece_size;
};

static int put_bytes(struct snapshot_writer *writer, const uint8_t *bytes, size_t size)
{
	char name[48];
	int err;

	if (!writer->file) {
		sprintf(name, SNAPSHOT_BUFFER_FILE,
			writer->metadata.buffers.count + writer->pieces);
		if ((err = staged_directory_create(&writer->directory, name, &writer->file)))
			return err;
	}
	writer->piece_size += size;
	return fwrite(bytes, 1, size, writer->file) == size ?
		       0 :
		       staged_directory_fail(&writer->directory);
}

static int truncate_piece(struct snapshot_writer *writer, uint64_t size)
{
	writer->piece_size -= MIN(size, writer->piece_size);
	if (writer->file && (fseeko(writer->file, (off_t)writer->piece_size, SEEK_SET) ||
			     ftruncate(fileno(writer->file), (off_t)writer->piece_size)))
		return staged_directory_fail(&writer->directory);
	return 0;
}

static int end_piece(struct snapshot_writer *writer)
{
	if (!writer->file)
		return 0;
	writer->pieces += writer->piece_size != 0;
	writer->piece_size = 0;
	if (writer->metadata.buffers.count + writer->pieces > SNAPSHOT_BUFFERS_MAX)
		return snapshot_metadata_past_limit(&writer->metadata, SNAPSHOT_BUFFERS_MAX,
						    "buffers");
	return staged_directory_finish_file(&writer->directory, &writer->file);
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct snapshot_writer *writer = ctx;

	writer->buffer = buffer;
	writer->is_formatted = buffer->trace.framing > FRAMING_NONE;
	writer->unframed_bytes = writer->pieces = writer->gaps.count = writer->gaps_passed = 0;
	return 0;
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct snapshot_writer *writer = ctx;

	writer->unframed_bytes += size;
	return writer->is_formatted ? 0 : put_bytes(writer, bytes, size);
}

static int frame(void *ctx, const struct formatter_chunk *piece)
{
	struct snapshot_writer *writer = ctx;
	bool is_new_piece = piece->kind == FORMATTER_BARRIER || !writer->is_formatted;
	int err;

	for (; writer->gaps_passed < writer->gaps.count &&
	       writer->gaps.items[writer->gaps_passed] <= piece->offset;
	     writer->gaps_passed++)
		is_new_piece = true;
	if (is_new_piece && (err = end_piece(writer)))
		return err;
	if (!writer->is_formatted)
		writer->pieces = 0;
	writer->is_formatted = true;
	return piece->kind == FORMATTER_PACKED ? put_bytes(writer, piece->bytes, piece->size) : 0;
}

static int gap(void *ctx, uint64_t next_offset)
{
	struct snapshot_writer *writer = ctx;

	if (!array_push(&writer->gaps, next_offset))
		return ERR_MEMORY;
	return writer->is_formatted ? 0 : end_piece(writer);
}

static int describe_piece(struct snapshot_writer *writer, const struct trace_decoder *decoder)
{
	const struct capture_buffer *buffer = writer->buffer;
	int err = snapshot_metadata_add_buffer(&writer->metadata, buffer->trace.name,
					       writer->is_formatted);

	for (size_t i = 0; !err && i < trace_decoder_source_count(decoder); i++) {
		const struct trace_source *source = trace_decoder_source(decoder, i);

		if (source->protocol && trace_decoder_source_stats(decoder, i)->bytes)
			err = snapshot_metadata_add_source(&writer->metadata, source,
							   buffer->images);
	}
	return err;
}

static bool has_instruction_trace(const struct trace_decoder *decoder)
{
	for (size_t i = 0; i < trace_decoder_source_count(decoder); i++)
		if (trace_decoder_source_stats(decoder, i)->has_sync)
			return true;
	return false;
}

static int decoded(void *ctx, const struct trace_decoder *decoder)
{
	struct snapshot_writer *writer = ctx;
	int err = 0;

	/* Remove the stop mark, which other tools would take for trace. */
	if (!writer->is_formatted && has_instruction_trace(decoder))
		err = truncate_piece(writer, writer->unframed_bytes -
						     trace_decoder_source_stats(decoder, 0)->bytes);
	if (!err)
		err = end_piece(writer);
	for (size_t i = 0; !err && i < writer->pieces && has_instruction_trace(decoder); i++)
		err = describe_piece(writer, decoder);
	return err;
}

/* Pieces that were written and then not described must not be left in the snapshot. */
static void remove_spare_files(struct snapshot_writer *writer)
{
	char name[48];
	size_t number = writer->metadata.buffers.count;

	do
		sprintf(name, SNAPSHOT_BUFFER_FILE, number++);
	while (staged_directory_remove(&writer->directory, name));
}

int snapshot_write(const char *capture, const struct capture_options *options,
		   const char *directory, struct diag *diag)
{
	struct snapshot_writer writer = { .metadata.directory = &writer.directory };
	const struct decode_sink sink = { .begin = begin,
					  .formatter_chunk = frame,
					  .data = data,
					  .gap = gap,
					  .decoded = decoded,
					  .ctx = &writer };
	struct capture_summary summary;
	int err = staged_directory_open(&writer.directory, directory, diag);

	if (err)
		return err;
	if (!(err = capture_decode(capture, options, &sink, diag, &summary)) &&
	    !(err = capture_summary_report(&summary, diag)))
		err = snapshot_metadata_finish(&writer.metadata);
	if (!err && !summary.had_code)
		diag_note(diag,
			  "%s: holds no code, so only its packets can be listed; add it with -e",
			  directory);
	if (writer.file)
		fclose(writer.file);
	remove_spare_files(&writer);
	free(writer.gaps.items);
	capture_summary_free(&summary);
	snapshot_metadata_free(&writer.metadata);
	return staged_directory_close(&writer.directory, SNAPSHOT_INDEX, err);
}
