/* Turns the packets of a piece into flow. */
#pragma once

#include "decode/coresight/etm3/packets.h"
#include "decode/coresight/parser.h"
#include "decode/flow/walker.h"

#define SPECULATION_QUEUE_SIZE 1024
#define ETM3_DEFERRED_EVENTS   4

/* ETMv3 can take back the last instruction, so that is held until the next one comes. */
struct etm3_state {
	struct instruction_range run, last; /* either may be empty; `last` is one instruction */
	struct flow_event deferred[ETM3_DEFERRED_EVENTS]; /* those that came after `last` */
	uint64_t cycles;                                  /* since the last instruction */
	uint8_t deferred_count;
	uint8_t in_it_block;
	bool half_done;  /* of a 32-bit Thumb instruction that is traced as two */
	bool unstacking; /* the last thing traced was a return from an M-profile exception */
	uint8_t unused[4];
};

/* Packets wait in a queue from the first P0 element that may yet be cancelled. */
struct etm4_state {
	struct packet exception; /* waits for its address, if it has HAS_EXCEPTION */
	uint32_t depth;          /* the P0 elements in the queue */
	uint32_t head, tail;
	uint32_t unused;
	struct packet queue[SPECULATION_QUEUE_SIZE];
};

/*
 * All that one piece leaves for the next. Two decoders with equal states will give equal flow,
 * which is what lets a thread start ahead.
 */
struct follow_state {
	struct packet_parser parser;
	struct walk_state walk;
	uint64_t unsynced_bytes, unsynced_offset; /* not reported yet */
	uint32_t overshoot; /* how far the last packet reached into the next piece */
	bool started;       /* an I-sync or a Trace Info has come since sync was lost */
	uint8_t unused[3];
	struct etm3_state etm3;
	struct etm4_state etm4; /* last, for most of its queue need not be copied */
};

void follow_state_reset(struct follow_state *state);
void follow_state_copy(struct follow_state *to, const struct follow_state *from);
bool follow_state_equal(const struct follow_state *a, const struct follow_state *b);

struct flow_decoder {
	struct walker walker;
	const struct trace_source *source;
	struct follow_state state;
};

/* Follows the packets that begin from `start` up to `end`, adding to walker.stats. */
void flow_decoder_run(struct flow_decoder *follower, const struct piece *piece, size_t start,
		      size_t end);
/* After the last piece of a buffer, or the last before a gap. */
void flow_decoder_finish(struct flow_decoder *follower, const struct piece *piece);

/* What each protocol supplies. After a flush it holds nothing back. */
void etm3_follow(struct flow_decoder *follower, const struct packet *packet);
void etm3_follow_atoms(struct flow_decoder *follower, struct p_header fields);
void etm3_flush(struct flow_decoder *follower);
void ptm_follow(struct flow_decoder *follower, const struct packet *packet);
void etm4_follow(struct flow_decoder *follower, const struct packet *packet);
void etm4_flush(struct flow_decoder *follower);
/* Acts on an element that is certain. */
void etm4_execute(struct flow_decoder *follower, const struct packet *packet);
bool etm4_can_walk(const struct flow_decoder *follower);
/* Moves the queue to the start of its array. */
void etm4_compact(struct etm4_state *state);

/* An address is A64 or A32 according to the context, which may come before or after it. */
static inline enum isa etm4_isa_in_context(const struct walk_state *state, enum isa traced)
{
	if (traced == ISA_T32)
		return ISA_T32;
	return state->context.aarch64 ? ISA_A64 : ISA_A32;
}

/*
 * Short cuts that follow the commonest packets without the parser, for as long as they come and
 * begin before `end`. PACKET_SIZE_MAX more bytes must be readable. They return where they stopped.
 */
typedef const uint8_t *short_cut_fn(struct flow_decoder *follower, const uint8_t *bytes,
				    const uint8_t *end);
short_cut_fn etm3_follow_quickly, ptm_follow_quickly, etm4_follow_quickly;

/* The event for a timestamp or a trigger of ETMv3 or PTM. */
struct flow_event etm3_timestamp_event(const struct trace_source *source,
				       const struct packet *packet);
/* Reports what an I-sync of ETMv3 or PTM tells, and goes there. */
void etm3_follow_isync(struct flow_decoder *follower, const struct packet *packet);
