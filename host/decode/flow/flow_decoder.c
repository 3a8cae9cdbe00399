#include "decode/flow/flow_decoder.h"

#include "decode/coresight/registers.h"

static size_t used_size(const struct follow_state *state)
{
	return offsetof(struct follow_state, etm4.queue) + state->etm4.tail * sizeof(struct packet);
}

void follow_state_reset(struct follow_state *state)
{
	memset(state, 0, offsetof(struct follow_state, etm4.queue));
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
	const uint32_t *registers = follower->source->registers;
	enum trace_protocol protocol = follower->source->protocol;
	struct walker *walker = &follower->walker;

	walker->block = NULL;
	walker->state = &follower->state.walk;
	walker->piece = piece;
	walker->origin_cursor = 0;
	walker->source_index = piece->source_index;
	walker->view = (struct code_view){ .source = follower->source };
	code_view_set_context(&walker->view, walker->cache, piece->source_index,
			      &walker->state->context);

	walker->infers_exception_returns = protocol == PROTOCOL_ETE;
	walker->has_return_stack = false;
	if (protocol_is_etm4(protocol)) {
		walker->has_return_stack = registers[REG_TRCCONFIGR] & TRCCONFIGR_RS;
		if (registers[REG_TRCIDR2] & TRCIDR2_WFXMODE)
			walker->view.isa_options = ISA_WAITS_ARE_WAYPOINTS;
	} else if (protocol == PROTOCOL_PTM) {
		walker->has_return_stack = registers[REG_ETMCR] & ETMCR_RETURN_STACK;
		if (registers[REG_ETMCCER] & ETMCCER_BARRIER_WAYPOINTS)
			walker->view.isa_options = ISA_BARRIERS_ARE_WAYPOINTS;
	}
}

static void flush(struct flow_decoder *follower)
{
	if (protocol_is_etm4(follower->source->protocol))
		etm4_flush(follower);
	else if (follower->source->protocol == PROTOCOL_ETM3)
		etm3_flush(follower);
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
	else if (protocol_is_etm4(follower->source->protocol))
		etm4_follow(follower, packet);
	else if (follower->source->protocol == PROTOCOL_PTM)
		ptm_follow(follower, packet);
	else
		etm3_follow(follower, packet);
}

void flow_decoder_run(struct flow_decoder *follower, const struct piece *piece, size_t start,
		      size_t end)
{
	static short_cut_fn *const short_cuts[] = {
		[PROTOCOL_ETM3] = etm3_follow_quickly,
		[PROTOCOL_PTM] = ptm_follow_quickly,
		[PROTOCOL_ETM4] = etm4_follow_quickly,
		[PROTOCOL_ETE] = etm4_follow_quickly,
	};
	const uint8_t *bytes = piece->bytes.items;
	size_t size = piece->bytes.count, at = start + follower->state.overshoot;
	size_t quick_end = MIN(end, size - MIN(size, PACKET_SIZE_MAX));
	short_cut_fn *follow_quickly = short_cuts[follower->source->protocol];
	struct walker *walker = &follower->walker;
	struct packet packet;

	set_up_walker(follower, piece);
	while (at < end) {
		if (at < quick_end) {
			at = follow_quickly(follower, bytes + at, bytes + quick_end) - bytes;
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
	etm4_compact(&follower->state.etm4);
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
	follow_state_reset(&follower->state);
}
