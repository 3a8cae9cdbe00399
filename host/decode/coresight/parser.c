#include "decode/coresight/parser.h"

#include "base/util.h"
#include "decode/coresight/etm3/packets.h"
#include "decode/coresight/etm4/packets.h"
#include "decode/coresight/reading.h"

#define NOT_SYNC_SIZE 8
/* ETMv3 and PTM allow any number of zeros. A longer run than this is not trace. */
#define ETM3_ASYNC_ZEROS_MAX 24

static size_t async_zeros(enum trace_protocol protocol)
{
	return protocol_is_etm4(protocol) ? 11 : 5;
}

const uint8_t *packet_find_async(enum trace_protocol protocol, const uint8_t *bytes, size_t size)
{
	static const uint8_t async[12] = { [11] = 0x80 };
	size_t length = async_zeros(protocol) + 1;

	return memmem(bytes, size, async + sizeof(async) - length, length);
}

enum packet_kind read_async(struct reading *in)
{
	size_t needed = async_zeros(in->source->protocol), zeros = 1;
	size_t allowed = protocol_is_etm4(in->source->protocol) ? needed : ETM3_ASYNC_ZEROS_MAX;
	uint8_t byte;

	while (!(byte = read_byte(in)) && zeros < allowed)
		zeros++;
	return byte == 0x80 && zeros >= needed ? PACKET_ASYNC : PACKET_BAD_SEQUENCE;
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
	struct reading in = { bytes + 1, parser, source, packet };

	if (protocol_is_etm4(source->protocol))
		packet->kind = etm4_read_packet(&in, bytes[0]);
	else if (source->protocol == PROTOCOL_PTM)
		packet->kind = ptm_read_packet(&in, bytes[0]);
	else
		packet->kind = etm3_read_packet(&in, bytes[0]);
	return in.next - bytes;
}

/* Most packets are atoms, which need no padding. Only PTM puts cycle counts behind them. */
static bool is_lone_atom_header(const struct trace_source *source, uint8_t header)
{
	if (protocol_is_etm4(source->protocol))
		return header >= ETM4_FIRST_ATOM;
	return etm3_is_p_header(header) &&
	       !(source->protocol == PROTOCOL_PTM && trace_source_counts_cycles(source));
}

/* Reads from a padded copy, and takes that back if the packet turns out to be longer. */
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
		int unsynced =
			count_unsynced(async_zeros(source->protocol), bytes, available, at_end);

		if (unsynced) {
			packet->size = MAX(unsynced, 0);
			return packet->size;
		}
		parser->synced = true;
	}

	if (available >= PACKET_SIZE_MAX || is_lone_atom_header(source, bytes[0]))
		packet->size = read_packet(parser, source, bytes, packet);
	else
		packet->size = try_packet(parser, source, bytes, available, packet);

	if (unlikely(!packet->size)) {
		if (at_end)
			*packet = (struct packet){ .kind = PACKET_INCOMPLETE,
						   .bytes = bytes,
						   .size = available };
	} else if (unlikely(packet_is_lost_bytes(packet))) {
		/* Only the header is given up: an A-sync may start right behind it. */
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
