#include "view/listing/packet_listing.h"

#include <inttypes.h>

#include "view/listing/packet_text.h"

static int list_heading(void *ctx, const struct capture_buffer *buffer)
{
	static const char *const titles[] = { [PROTOCOL_OTHER] = "other",
					      [PROTOCOL_ETM3] = "ETMV3",
					      [PROTOCOL_PTM] = "PTM",
					      [PROTOCOL_ETM4] = "ETMV4I",
					      [PROTOCOL_ETE] = "ETE" };
	struct packet_listing *listing = ctx;
	enum trace_protocol protocol = PROTOCOL_OTHER;

	listing->origin = buffer->origin;
	for (size_t i = 0; protocol == PROTOCOL_OTHER && i < buffer->trace.source_count; i++)
		protocol = buffer->trace.sources[i].protocol;

	const char *title = titles[protocol];

	if (buffer->size == BUFFER_SIZE_UNKNOWN)
		return line_writer_print(listing->writer,
					 ". ... CoreSight %s Trace data: size unknown", title);
	return line_writer_print(listing->writer,
				 ". ... CoreSight %s Trace data: size 0x%" PRIx64 " bytes", title,
				 buffer->size);
}

static int list_frame(void *ctx, const struct formatter_piece *piece)
{
	const struct packet_listing *listing = ctx;
	struct formatter_piece moved = *piece;

	moved.offset += listing->origin;
	if (piece->kind == FRAME_PACKED && listing->frames != FRAMES_PACKED)
		return 0;
	if (piece->kind == FRAME_DATA && listing->has_id && piece->id != listing->id)
		return 0;
	return line_writer_commit(listing->writer,
				  frame_piece_format(&moved, listing->writer->next));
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
		.frame = listing->frames == FRAMES_HIDDEN ? NULL : list_frame,
		.packet = list_packet,
		.ctx = listing,
		.wants_sizes = true,
	};
}
