#include "view/listing/packet_listing.h"

#include <inttypes.h>

#include "base/put.h"

char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX])
{
	char *out = put_decimal(put(line, "Idx:"), packet->offset);

	out = put(put_id(put(out, "; ID:"), source->id), ";");
	if (with_bytes) {
		out = put(out, " [");
		for (size_t i = 0; i + 1 < packet->size; i++)
			out = put(put_byte(put(out, "0x"), packet->bytes[i]), " ");
		out = put(put_byte(put(out, "0x"),
				   packet->bytes[packet->size - 1] & ~packet->unlisted_bits),
			  " ];");
	}
	*out++ = '\t';
	out = source->protocol->format(out, source, packet);
	*out++ = '\n';
	return out;
}

char *formatter_chunk_format(const struct formatter_chunk *chunk, char line[FORMATTER_LINE_MAX])
{
	char *out = put(line, "Frame Data; Index");

	for (unsigned int width = decimal_length(chunk->offset); width < 7; width++)
		*out++ = ' ';
	out = put_decimal(out, chunk->offset);
	if (chunk->kind == FORMATTER_PACKED)
		out = put(out, ";    RAW_PACKED; ");
	else if (chunk->kind == FORMATTER_BARRIER)
		out = put(out, ";         FSYNC; ");
	else if (chunk->id == FORMATTER_ID_UNKNOWN)
		out = put(out, ";   ID_DATA[????]; ");
	else
		out = put(put_hex(put(out, ";   ID_DATA[0x"), chunk->id, 2), "]; ");
	for (size_t i = 0; i < chunk->size; i++)
		out = put(put_byte(out, chunk->bytes[i]), " ");
	*out++ = '\n';
	return out;
}

static int list_heading(void *ctx, const struct capture_buffer *buffer)
{
	struct packet_listing *listing = ctx;
	const struct trace_protocol *protocol = NULL;

	listing->origin = buffer->origin;
	for (size_t i = 0; !protocol && i < buffer->trace.source_count; i++)
		protocol = buffer->trace.sources[i].protocol;

	const char *title = protocol ? protocol->title : trace_protocol_name(NULL);

	if (buffer->size == BUFFER_SIZE_UNKNOWN)
		return line_writer_print(listing->writer,
					 ". ... CoreSight %s Trace data: size unknown", title);
	return line_writer_print(listing->writer,
				 ". ... CoreSight %s Trace data: size 0x%" PRIx64 " bytes", title,
				 buffer->size);
}

static int list_chunk(void *ctx, const struct formatter_chunk *chunk)
{
	const struct packet_listing *listing = ctx;
	struct formatter_chunk moved = *chunk;

	moved.offset += listing->origin;
	if (chunk->kind == FORMATTER_PACKED && listing->frames != LIST_FRAMES_PACKED)
		return 0;
	if (chunk->kind == FORMATTER_DATA && listing->has_id && chunk->id != listing->id)
		return 0;
	return line_writer_commit(listing->writer,
				  formatter_chunk_format(&moved, listing->writer->next));
}

static int list_packet(void *ctx, const struct trace_source *source, const struct packet *packet)
{
	const struct packet_listing *listing = ctx;
	struct line_writer *writer = listing->writer;
	struct packet moved;

	if (listing->origin) {
		moved = *packet;
		moved.offset += listing->origin;
		packet = &moved;
	}
	return line_writer_commit(writer,
				  packet_format(source, packet, listing->with_bytes, writer->next));
}

struct decode_sink packet_listing_sink(struct packet_listing *listing)
{
	return (struct decode_sink){
		.begin = list_heading,
		.formatter_chunk = listing->frames == LIST_FRAMES_HIDDEN ? NULL : list_chunk,
		.packet = list_packet,
		.ctx = listing,
		.wants_sizes = true,
	};
}
