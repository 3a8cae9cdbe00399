/* Cuts the bytes of one source into packets, and undoes their compression. */
#pragma once

#include "decode/coresight/packet.h"

#define ADDRESS_HISTORY 3
/* The most bytes in one PACKET_NOT_SYNC. */
#define NOT_SYNC_SIZE 8

struct itm_parser {
	uint32_t doubted_bytes; /* how many more are IN_DOUBT, unless a sync packet comes */
	uint8_t page;           /* of the stimulus ports */
	bool had_sync;
	bool in_zeros; /* of a long sync packet */
	uint8_t unused;
};

/* The state between packets. All zeros is the state before sync; memcmp() compares two. */
struct packet_parser {
	/* The latest address first. Only ETMv4 and ETE use the others. */
	uint64_t addresses[ADDRESS_HISTORY];
	uint64_t timestamp;
	struct core_context context;
	uint32_t cycle_threshold;
	uint32_t data_address;
	uint8_t isas[ADDRESS_HISTORY];
	bool synced;
	bool has_trace_info;
	/* How many low bits of each address have been traced. A Trace Info defines them all. */
	uint8_t known_bits[ADDRESS_HISTORY], known_data_bits;
	uint8_t unused[3];
	struct itm_parser itm;
};

/*
 * Reads the packet at `bytes`, leaving its offset to the caller, and returns its size. `available`
 * must be at least 1, and PACKET_SIZE_MAX is always enough. If the packet is longer, returns 0 or,
 * with `at_end`, gives PACKET_INCOMPLETE. After a bad packet, it gives PACKET_NOT_SYNC up to the
 * next A-sync, if the protocol has one.
 */
size_t packet_parse(struct packet_parser *parser, const struct trace_source *source,
		    const uint8_t *bytes, size_t available, bool at_end, struct packet *packet);

/* How many of the bytes are in packets that are already whole. */
size_t packet_span(struct packet_parser parser, const struct trace_source *source,
		   const uint8_t *bytes, size_t size);

/* The first whole A-sync of the protocol, or NULL. */
const uint8_t *packet_find_async(const struct trace_protocol *protocol, const uint8_t *bytes,
				 size_t size);

static inline bool packet_is_lost_bytes(const struct packet *packet)
{
	return packet->kind < PACKET_ASYNC;
}

typedef int packet_fn(void *ctx, const struct trace_source *source, const struct packet *packet);

/* Parses bytes that arrive in portions of any size, and emits each packet once it is whole. */
struct packet_stream {
	const struct trace_source *source;
	packet_fn *emit; /* a negative return stops the stream with that error */
	void *ctx;

	struct packet_parser parser;
	/* An unfinished packet, and the offset of each of its bytes. */
	uint8_t held[PACKET_SIZE_MAX];
	uint64_t held_offsets[PACKET_SIZE_MAX];
	size_t held_size;
};

void packet_stream_init(struct packet_stream *stream, const struct trace_source *source,
			packet_fn *emit, void *ctx);
/* `offset` is that of the first byte. */
int packet_stream_feed(struct packet_stream *stream, const uint8_t *bytes, size_t size,
		       uint64_t offset);
/* Emits the held bytes as an incomplete packet, and loses sync. */
int packet_stream_finish(struct packet_stream *stream);
