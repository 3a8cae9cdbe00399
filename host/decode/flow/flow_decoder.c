#include "decode/flow/flow_decoder.h"

static size_t used_size(const struct follow_state *state)
{
	return offsetof(struct follow_state, protocol_state) + state->protocol_state_size;
}

void follow_state_init(struct follow_state *state, const struct trace_protocol *protocol)
{
	memset(state, 0, offsetof(struct follow_state, protocol_state) + protocol->state_size);
	state->protocol_state_size = protocol->state_size;
}

void follow_state_copy(struct follow_state *to, const struct follow_state *from)
{
	memcpy(to, from, used_size(from));
}

bool follow_state_equal(const struct follow_state *a, const struct follow_state *b)
{
	/* Padding that differs would only cost time: the piece is then decoded again. */
	return used_size(a) == used_size(b) &&
	       !memcmp((const char *)a, (const char *)b, used_size(a));
}

static void set_up_walker(struct flow_decoder *follower, const struct piece *piece)
{
	struct walker *walker = &follower->walker;

	walker->block = NULL;
	walker->state = &follower->state.walk;
	walker->piece = piece;
	walker->origin_cursor = 0;
	walker->source_index = piece->source_index;
	walker->view = (struct code_view){ .source = follower->source };
	code_view_set_context(&walker->view, walker->cache, piece->source_index,
			      &walker->state->context);

	walker->has_return_stack = walker->infers_exception_returns = false;
	if (follower->source->protocol->configure)
		follower->source->protocol->configure(walker, follower->source);
}

static void flush(struct flow_decoder *follower)
{
	if (follower->source->protocol->flush)
		follower->source->protocol->flush(follower);
}

static void report_unsynced(struct flow_decoder *follower)
{
	struct follow_state *state = &follower->state;
	struct flow_event gap = { .kind = FLOW_GAP,
				  .cause = GAP_UNSYNCED,
				  .offset = state->unsynced_offset,
				  .value = state->unsynced_bytes };

	if (!state->unsynced_bytes)
		return;
	stats_count_gap(&follower->walker.stats, GAP_UNSYNCED, 0);
	batch_add_event(follower->walker.batch, &gap);
	state->unsynced_bytes = state->unsynced_offset = 0;
}

static void lose_bytes(struct flow_decoder *follower, const struct packet *packet)
{
	struct follow_state *state = &follower->state;
	enum gap_cause cause;

	if (!packet_is_gap(packet, &cause)) {
		if (!state->unsynced_bytes)
			state->unsynced_offset = packet->offset;
		state->unsynced_bytes += packet->size;
		return;
	}
	flush(follower);
	state->started = false;
	/* A packet that a gap cuts off is part of that gap. */
	if (cause != GAP_CUT_OFF || !follower->walker.piece->has_gap) {
		follower->walker.offset = packet->offset;
		walker_gap(&follower->walker, cause);
	}
}

static void follow_packet(struct flow_decoder *follower, const struct packet *packet)
{
	stats_count_packet(&follower->walker.stats, packet);
	if (packet_is_lost_bytes(packet))
		lose_bytes(follower, packet);
	else if (packet->kind == PACKET_ASYNC)
		report_unsynced(follower);
	else if (follower->source->protocol->follow)
		follower->source->protocol->follow(follower, packet);
}

void flow_decoder_run(struct flow_decoder *follower, const struct piece *piece, size_t start,
		      size_t end)
{
	const struct trace_protocol *protocol = follower->source->protocol;
	const uint8_t *bytes = piece->bytes.items;
	size_t size = piece->bytes.count, at = start + follower->state.overshoot;
	size_t quick_end = protocol->fast_path ? MIN(end, size - MIN(size, PACKET_SIZE_MAX)) : 0;
	struct walker *walker = &follower->walker;
	struct packet packet;

	set_up_walker(follower, piece);
	while (at < end) {
		if (at < quick_end) {
			at = protocol->fast_path(follower, bytes + at, bytes + quick_end) - bytes;
			if (at >= end)
				break;
		}
		packet_parse(&follower->state.parser, follower->source, bytes + at, size - at, true,
			     &packet);
		walker->packet = NULL;
		walker->offset = packet.offset = piece_offset(piece, at, &walker->origin_cursor);
		at += packet.size;
		follow_packet(follower, &packet);
	}
	follower->state.overshoot = at - end;
	walker_settle(walker);
	if (protocol->compact)
		follower->state.protocol_state_size = protocol->compact(follower);
}

void flow_decoder_finish(struct flow_decoder *follower, const struct piece *piece)
{
	follower->walker.packet = NULL;
	flush(follower);
	report_unsynced(follower);
	if (piece->has_gap) {
		follower->walker.offset = piece->gap.offset;
		walker_event(&follower->walker, piece->gap);
	}
	follow_state_init(&follower->state, follower->source->protocol);
}
