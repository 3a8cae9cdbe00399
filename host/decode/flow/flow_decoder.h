/* Turns the packets of a piece into flow. */
#pragma once

#include "decode/coresight/parser.h"
#include "decode/flow/walker.h"

/* The room for a protocol's own state. */
#define PROTOCOL_STATE_MAX (96 * 1024)

/*
 * All the state that carries over from one piece to the next. Decoders with equal states give
 * equal flow, which lets a thread decode ahead. States are compared as bytes.
 */
struct flow_state {
	struct packet_parser parser;
	struct walk_state walk;
	uint64_t unsynced_bytes, unsynced_offset; /* not reported yet */
	uint32_t overshoot; /* how far the last packet reached into the next piece */
	bool started;       /* an I-sync or a Trace Info has come since sync was lost */
	uint8_t unused[3];
	/* Only the bytes in use are copied and compared. */
	uint64_t protocol_state_size;
	unsigned char protocol_state[PROTOCOL_STATE_MAX];
};

void flow_state_init(struct flow_state *state, const struct trace_protocol *protocol);
void flow_state_copy(struct flow_state *to, const struct flow_state *from);
bool flow_state_equal(const struct flow_state *a, const struct flow_state *b);

struct flow_decoder {
	struct walker walker;
	const struct trace_source *source;
	struct flow_state state;
};

static inline void *protocol_state(const struct flow_decoder *decoder)
{
	return (void *)decoder->state.protocol_state;
}

/* Follows the packets that begin from `start` up to `end`, adding to walker.stats. */
void flow_decoder_run(struct flow_decoder *decoder, const struct piece *piece, size_t start,
		      size_t end);
/* After the last piece of a buffer, or the last before a gap. */
void flow_decoder_finish(struct flow_decoder *decoder, const struct piece *piece);
