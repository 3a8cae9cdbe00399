#include "decode/coresight/parser.h"

#include "base/util.h"
#include "decode/coresight/packet_fields.h"

const uint8_t *packet_find_async(const struct trace_protocol *protocol, const uint8_t *bytes,
				 size_t size)
{
	static const uint8_t async[12] = { [11] = 0x80 };
	size_t length = protocol->sync_zeros + 1;

	return length > 1 ? memmem(bytes, size, async + sizeof(async) - length, length) : NULL;
}

enum packet_kind read_async(struct packet_reader *in, size_t zeros_max)
{
	size_t zeros = 1;
	uint8_t byte;

	while (!(byte = read_byte(in)) && zeros < zeros_max)
		zeros++;
	return byte == 0x80 && zeros >= in->source->protocol->sync_zeros ? PACKET_ASYNC :
									   PACKET_BAD_SEQUENCE;
}

/* How many bytes, up to NOT_SYNC_SIZE, come before an A-sync; or -1 if it is too early to say. */
static int count_unsynced(size_t needed, const uint8_t *bytes, size_t available, bool at_end)
{
	size_t zeros = 0;

	for (size_t i = 0; i < available; i++) {
		if (bytes[i] == 0x80 && zeros == needed)
			return i - zeros;
		zeros = bytes[i] ? 0 : MIN(zeros + 1, needed);
		if (i + 1 - zeros >= NOT_SYNC_SIZE)
			return NOT_SYNC_SIZE;
	}
	return at_end ? (int)MIN(available, NOT_SYNC_SIZE) : -1;
}

static inline size_t read_packet(struct packet_parser *parser, const struct trace_source *source,
				 const uint8_t *bytes, struct packet *packet)
{
	struct packet_reader in = { bytes + 1, parser, source, packet };

	packet->kind = source->protocol->parse(&in, bytes[0]);
	return in.next - bytes;
}

/* Most packets are one byte long, and need no padded copy. */
static bool is_one_byte(const struct trace_source *source, uint8_t header)
{
	const struct trace_protocol *protocol = source->protocol;

	return protocol->one_byte.mask &&
	       (header & protocol->one_byte.mask) == protocol->one_byte.pattern &&
	       !(source->registers[protocol->config_register] & protocol->one_byte.unless_config);
}

/* Reads from a padded copy, and restores the parser if the packet is incomplete. */
static size_t try_packet(struct packet_parser *parser, const struct trace_source *source,
			 const uint8_t *bytes, size_t available, struct packet *packet)
{
	struct packet_parser before = *parser;
	uint8_t padded[PACKET_SIZE_MAX] = { 0 };
	size_t size;

	memcpy(padded, bytes, available);
	size = read_packet(parser, source, padded, packet);
	if (size <= available)
		return size;
	*parser = before;
	return 0;
}

size_t packet_parse(struct packet_parser *parser, const struct trace_source *source,
		    const uint8_t *bytes, size_t available, bool at_end, struct packet *packet)
{
	static const struct packet empty;

	*packet = empty;
	packet->bytes = bytes;
	if (unlikely(!parser->synced)) {
		size_t zeros = source->protocol->sync_zeros;
		int unsynced = zeros ? count_unsynced(zeros, bytes, available, at_end) : 0;

		if (unsynced) {
			packet->size = MAX(unsynced, 0);
			return packet->size;
		}
		parser->synced = true;
	}

	if (available >= PACKET_SIZE_MAX || is_one_byte(source, bytes[0]))
		packet->size = read_packet(parser, source, bytes, packet);
	else
		packet->size = try_packet(parser, source, bytes, available, packet);

	if (unlikely(!packet->size)) {
		if (at_end)
			*packet = (struct packet){ .kind = PACKET_INCOMPLETE,
						   .bytes = bytes,
						   .size = available };
	} else if (unlikely(packet_is_lost_bytes(packet)) && !source->protocol->keeps_bad_packets) {
		/* Skip only the header: an A-sync may start right after it. */
		*packet = (struct packet){ .kind = packet->kind, .bytes = bytes, .size = 1 };
		*parser = (struct packet_parser){ 0 };
	}
	packet->context = parser->context;
	return packet->size;
}

size_t packet_span(struct packet_parser parser, const struct trace_source *source,
		   const uint8_t *bytes, size_t size)
{
	struct packet packet;
	size_t at = 0;

	while (at < size && packet_parse(&parser, source, bytes + at, size - at, false, &packet))
		at += packet.size;
	return at;
}

void packet_stream_init(struct packet_stream *stream, const struct trace_source *source,
			packet_fn *emit, void *ctx)
{
	*stream = (struct packet_stream){ .source = source, .emit = emit, .ctx = ctx };
}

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

/* Flattened, to save a call to packet_parse() for each packet. */
__attribute__((flatten)) int packet_stream_feed(struct packet_stream *stream, const uint8_t *bytes,
						size_t size, uint64_t offset)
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
