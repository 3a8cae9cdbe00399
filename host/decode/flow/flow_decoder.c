#include "decode/flow/flow_decoder.h"

static size_t used_size(const struct flow_state *state)
{
	return offsetof(struct flow_state, protocol_state) + state->protocol_state_size;
}

void flow_state_init(struct flow_state *state, const struct trace_protocol *protocol)
{
	memset(state, 0, offsetof(struct flow_state, protocol_state) + protocol->state_size);
	state->protocol_state_size = protocol->state_size;
}

void flow_state_copy(struct flow_state *to, const struct flow_state *from)
{
	memcpy(to, from, used_size(from));
}

bool flow_state_equal(const struct flow_state *a, const struct flow_state *b)
{
	/* Padding that differs would only cost time: the piece is then decoded again. */
	return used_size(a) == used_size(b) &&
	       !memcmp((const char *)a, (const char *)b, used_size(a));
}

static void set_up_walker(struct flow_decoder *decoder, const struct piece *piece)
{
	struct walker *walker = &decoder->walker;

	walker->block = NULL;
	walker->state = &decoder->state.walk;
	walker->batch->earlier_instruction = walker->state->awaiting_branch;
	walker->piece = piece;
	walker->origin_cursor = 0;
	walker->source_index = piece->source_index;
	walker->space = (struct address_space){ .source = decoder->source };
	address_space_set_context(&walker->space, walker->cache, piece->source_index,
				  &walker->state->context);

	walker->has_return_stack = walker->infers_exception_returns = false;
	if (decoder->source->protocol->configure)
		decoder->source->protocol->configure(walker, decoder->source);
}

static void flush(struct flow_decoder *decoder)
{
	if (decoder->source->protocol->flush)
		decoder->source->protocol->flush(decoder);
}

static void report_unsynced(struct flow_decoder *decoder)
{
	struct flow_state *state = &decoder->state;
	struct flow_event gap = { .kind = FLOW_GAP,
				  .cause = GAP_UNSYNCED,
				  .offset = state->unsynced_offset,
				  .value = state->unsynced_bytes };

	if (!state->unsynced_bytes)
		return;
	stats_count_gap(&decoder->walker.stats, GAP_UNSYNCED, 0);
	batch_add_event(decoder->walker.batch, &gap);
	state->unsynced_bytes = state->unsynced_offset = 0;
}

static void handle_lost_bytes(struct flow_decoder *decoder, const struct packet *packet)
{
	struct flow_state *state = &decoder->state;
	enum gap_cause cause;

	if (!packet_is_gap(packet, &cause)) {
		if (!state->unsynced_bytes)
			state->unsynced_offset = packet->offset;
		state->unsynced_bytes += packet->size;
		return;
	}
	flush(decoder);
	state->started = false;
	/* A packet that a gap cuts off is part of that gap. */
	if (cause != GAP_CUT_OFF || !decoder->walker.piece->has_gap) {
		decoder->walker.offset = packet->offset;
		walker_gap(&decoder->walker, cause);
	}
}

static void follow_packet(struct flow_decoder *decoder, const struct packet *packet)
{
	stats_count_packet(&decoder->walker.stats, packet);
	if (packet_is_lost_bytes(packet))
		handle_lost_bytes(decoder, packet);
	else if (packet->kind == PACKET_ASYNC)
		report_unsynced(decoder);
	else if (decoder->source->protocol->follow)
		decoder->source->protocol->follow(decoder, packet);
}

void flow_decoder_run(struct flow_decoder *decoder, const struct piece *piece, size_t start,
		      size_t end)
{
	const struct trace_protocol *protocol = decoder->source->protocol;
	const uint8_t *bytes = piece->bytes.items;
	size_t size = piece->bytes.count, at = start + decoder->state.overshoot;
	size_t fast_end = protocol->fast_path ? MIN(end, size - MIN(size, PACKET_SIZE_MAX)) : 0;
	struct walker *walker = &decoder->walker;
	struct packet packet;

	set_up_walker(decoder, piece);
	while (at < end) {
		if (at < fast_end) {
			at = protocol->fast_path(decoder, bytes + at, bytes + fast_end) - bytes;
			if (at >= end)
				break;
		}
		packet_parse(&decoder->state.parser, decoder->source, bytes + at, size - at, true,
			     &packet);
		walker->packet = NULL;
		walker->offset = packet.offset = piece_offset(piece, at, &walker->origin_cursor);
		at += packet.size;
		follow_packet(decoder, &packet);
	}
	decoder->state.overshoot = at - end;
	walker_save_pc(walker);
	walker->state->awaiting_branch =
		walker->state->pc_state >= PC_AWAITED ? batch_last_instruction(walker->batch) : 0;
	if (protocol->compact)
		decoder->state.protocol_state_size = protocol->compact(decoder);
}

void flow_decoder_finish(struct flow_decoder *decoder, const struct piece *piece)
{
	decoder->walker.packet = NULL;
	flush(decoder);
	if (!piece->is_silent)
		report_unsynced(decoder);
	if (piece->has_gap && !piece->is_silent) {
		decoder->walker.offset = piece->gap.offset;
		walker_event(&decoder->walker, piece->gap);
	}
	flow_state_init(&decoder->state, decoder->source->protocol);
}
