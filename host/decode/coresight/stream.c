#include "decode/coresight/stream.h"

#include "base/util.h"

static int parse_held(struct packet_stream *stream, bool at_end)
{
	struct packet packet;
	int status = 0;

	while (status >= 0 && stream->held_size &&
	       packet_parse(&stream->parser, stream->source, stream->held, stream->held_size,
			    at_end, &packet)) {
		packet.offset = stream->held_offsets[0];
		status = stream->emit(stream->ctx, stream->source, &packet);
		stream->held_size -= packet.size;
		memmove(stream->held, stream->held + packet.size, stream->held_size);
		memmove(stream->held_offsets, stream->held_offsets + packet.size,
			stream->held_size * sizeof(*stream->held_offsets));
	}
	return status;
}

static void hold(struct packet_stream *stream, uint8_t byte, uint64_t offset)
{
	stream->held[stream->held_size] = byte;
	stream->held_offsets[stream->held_size++] = offset;
}

int packet_stream_feed(struct packet_stream *stream, const uint8_t *bytes, size_t size,
		       uint64_t offset)
{
	struct packet packet;
	size_t at = 0;
	int status = 0;

	for (; stream->held_size && at < size && status >= 0; at++) {
		hold(stream, bytes[at], offset + at);
		status = parse_held(stream, false);
	}
	while (at < size && status >= 0) {
		if (!packet_parse(&stream->parser, stream->source, bytes + at, size - at, false,
				  &packet)) {
			for (; at < size; at++)
				hold(stream, bytes[at], offset + at);
			break;
		}
		packet.offset = offset + at;
		at += packet.size;
		status = stream->emit(stream->ctx, stream->source, &packet);
	}
	return status;
}

int packet_stream_finish(struct packet_stream *stream)
{
	int status = parse_held(stream, true);

	stream->parser = (struct packet_parser){ 0 };
	stream->held_size = 0;
	return status;
}
