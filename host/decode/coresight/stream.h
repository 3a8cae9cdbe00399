/* Gives the packets of bytes that arrive in any portions, each as soon as it is whole. */
#pragma once

#include "decode/coresight/parser.h"

typedef int packet_fn(void *ctx, const struct trace_source *source, const struct packet *packet);

/* Starts zeroed but for the first three members. */
struct packet_stream {
	const struct trace_source *source;
	packet_fn *emit; /* a negative return stops the stream, which returns that */
	void *ctx;

	struct packet_parser parser;
	/* The start of a packet, and where each of its bytes was. */
	uint8_t held[PACKET_SIZE_MAX];
	uint64_t held_offsets[PACKET_SIZE_MAX];
	size_t held_size;
};

/* `offset` is that of the first byte. */
int packet_stream_feed(struct packet_stream *stream, const uint8_t *bytes, size_t size,
		       uint64_t offset);
/* Gives what is held as an incomplete packet. What is fed afterwards starts without sync. */
int packet_stream_finish(struct packet_stream *stream);
