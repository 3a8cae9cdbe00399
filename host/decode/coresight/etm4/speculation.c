/* ETMv4 and ETE may trace what is later cancelled. Elements wait here until committed. */
#include "decode/coresight/etm4/etm4.h"

/* A Trace Info in the queue stands for the P0 elements, `commit` of them, that came before it. */
static uint32_t p0_count(const struct trace_source *source, const struct packet *packet)
{
	switch (packet->kind) {
	case PACKET_ATOMS:
		return packet->atom_count;
	case PACKET_TRACE_INFO:
		return packet->commit;
	case PACKET_EXCEPTION:
	case PACKET_PE_RESET:
	case PACKET_TRANSACTION_FAIL:
	case PACKET_Q:
	case PACKET_SOURCE_ADDRESS:
	case PACKET_FUNCTION_RETURN:
		return 1;
	case PACKET_EXCEPTION_RETURN:
		return source->profile == PROFILE_M;
	case PACKET_TRANSACTION_START:
		return !(source->registers[REG_TRCIDR0] & TRCIDR0_COMMTRANS);
	default:
		return 0;
	}
}

/* These elements stay valid when the instructions around them are cancelled. */
static bool survives_cancel(const struct packet *packet)
{
	return packet->kind == PACKET_TIMESTAMP || packet->kind == PACKET_TIMESTAMP_MARKER ||
	       packet->kind == PACKET_CYCLE_COUNT || packet->kind == PACKET_EVENT ||
	       (packet->kind == PACKET_TRACE_INFO && !packet->commit);
}

size_t etm4_compact(struct flow_decoder *decoder)
{
	struct etm4_state *state = etm4_state(decoder);

	state->tail -= state->head;
	memmove(state->queue, state->queue + state->head, state->tail * sizeof(*state->queue));
	state->head = 0;
	return offsetof(struct etm4_state, queue) + state->tail * sizeof(*state->queue);
}

/* Commits the oldest `count` P0 elements of a packet that has more. */
static void commit_part(struct flow_decoder *decoder, struct packet *packet, uint32_t count)
{
	struct packet part = *packet;

	if (packet->kind == PACKET_TRACE_INFO) {
		packet->commit -= count;
		return;
	}
	part.atom_count = count;
	packet->atoms >>= count;
	packet->atom_count -= count;
	etm4_execute(decoder, &part);
}

static void commit(struct flow_decoder *decoder, uint32_t count)
{
	struct etm4_state *state = etm4_state(decoder);

	count = MIN(count, state->depth);
	state->depth -= count;
	for (; state->head < state->tail; state->head++) {
		struct packet *packet = &state->queue[state->head];
		uint32_t held = p0_count(decoder->source, packet);

		if (held > count) {
			if (count)
				commit_part(decoder, packet, count);
			return;
		}
		count -= held;
		etm4_execute(decoder, packet);
	}
	state->head = state->tail = 0;
}

static void remove_element(struct etm4_state *state, uint32_t index)
{
	state->tail--;
	memmove(state->queue + index, state->queue + index + 1,
		(state->tail - index) * sizeof(*state->queue));
}

static void cancel(struct flow_decoder *decoder, uint32_t count)
{
	struct etm4_state *state = etm4_state(decoder);

	count = MIN(count, state->depth);
	state->depth -= count;
	for (uint32_t index = state->tail; count && index-- > state->head;) {
		struct packet *packet = &state->queue[index];
		uint32_t held = p0_count(decoder->source, packet), dropped = MIN(held, count);

		count -= dropped;
		if (packet->kind == PACKET_TRACE_INFO) {
			packet->commit -= dropped;
		} else if (held > dropped) {
			packet->atom_count -= dropped;
			packet->atoms &= (1u << packet->atom_count) - 1;
		} else if (!survives_cancel(packet)) {
			remove_element(state, index);
		}
	}
}

/* The latest atom went the other way, so the addresses that came after it were never reached. */
static void mispredict(struct etm4_state *state)
{
	for (uint32_t index = state->tail; index-- > state->head;) {
		struct packet *packet = &state->queue[index];

		if (packet->kind == PACKET_ATOMS) {
			packet->atoms ^= 1u << (packet->atom_count - 1);
			return;
		}
		if (packet->kind != PACKET_ADDRESS)
			continue;
		if (packet->flags & HAS_STATE)
			packet->kind = PACKET_CONTEXT;
		else
			remove_element(state, index);
	}
}

static void enqueue(struct flow_decoder *decoder, const struct packet *packet)
{
	struct etm4_state *state = etm4_state(decoder);

	/* Only a damaged trace fills the queue. */
	if (state->tail - state->head == SPECULATION_QUEUE_SIZE)
		commit(decoder, state->depth);
	if (state->tail == SPECULATION_QUEUE_SIZE)
		etm4_compact(decoder);
	state->queue[state->tail] = *packet;
	state->queue[state->tail++].bytes = NULL;
	state->depth += p0_count(decoder->source, packet);
}

/* The trace unit leaves out the commits that its maximum speculation depth implies. */
static void commit_excess(struct flow_decoder *decoder)
{
	uint32_t depth = etm4_state(decoder)->depth;

	commit(decoder, depth - MIN(depth, decoder->source->registers[REG_TRCIDR8]));
}

static void add_element(struct flow_decoder *decoder, const struct packet *packet)
{
	if (!etm4_state(decoder)->tail &&
	    (!decoder->source->registers[REG_TRCIDR8] || !p0_count(decoder->source, packet))) {
		etm4_execute(decoder, packet);
		return;
	}
	enqueue(decoder, packet);
	commit_excess(decoder);
}

static void handle_cancel(struct flow_decoder *decoder, const struct packet *packet)
{
	if (packet->atom_count)
		enqueue(decoder, &(struct packet){ .offset = packet->offset,
						   .kind = PACKET_ATOMS,
						   .atoms = packet->atoms,
						   .atom_count = packet->atom_count });
	cancel(decoder, packet->cancel);
	if (packet->flags & MISPREDICTS)
		mispredict(etm4_state(decoder));
	commit_excess(decoder);
}

void etm4_flush(struct flow_decoder *decoder)
{
	cancel(decoder, UINT32_MAX);
	commit(decoder, 0);
	memset(&etm4_state(decoder)->exception, 0, sizeof(struct packet));
}

static void handle_trace_info(struct flow_decoder *decoder, struct packet packet)
{
	/* After the first Trace Info, its depth counts elements that are already queued. */
	packet.commit = decoder->state.started ? 0 : MIN(packet.commit, UINT16_MAX);
	packet.flags = 0;
	decoder->state.started = true;
	add_element(decoder, &packet);
}

/* An exception and its address are one element. */
static void complete_exception(struct flow_decoder *decoder, struct packet address)
{
	struct packet *exception = &etm4_state(decoder)->exception;

	address.kind = PACKET_EXCEPTION;
	address.offset = exception->offset;
	address.exception = exception->exception;
	address.detail = exception->detail;
	memset(exception, 0, sizeof(*exception));
	add_element(decoder, &address);
}

static void handle_exception(struct flow_decoder *decoder, const struct packet *packet)
{
	if (!packet->detail) {
		add_element(decoder, packet);
		return;
	}
	etm4_state(decoder)->exception = *packet;
	etm4_state(decoder)->exception.bytes = NULL;
}

void etm4_follow(struct flow_decoder *decoder, const struct packet *packet)
{
	if (!decoder->state.started && packet->kind != PACKET_TRACE_INFO &&
	    packet->kind != PACKET_OVERFLOW)
		return;

	switch (packet->kind) {
	case PACKET_TRACE_INFO:
		handle_trace_info(decoder, *packet);
		break;
	case PACKET_EXCEPTION:
		handle_exception(decoder, packet);
		break;
	case PACKET_ADDRESS:
		if (etm4_state(decoder)->exception.flags)
			complete_exception(decoder, *packet);
		else
			add_element(decoder, packet);
		break;
	case PACKET_COMMIT:
		commit(decoder, packet->commit);
		break;
	case PACKET_CYCLE_COUNT:
		commit(decoder, packet->commit);
		add_element(decoder, packet);
		break;
	case PACKET_CANCEL:
		handle_cancel(decoder, packet);
		break;
	case PACKET_DISCARD:
		etm4_flush(decoder);
		walker_lose_pc(&decoder->walker);
		break;
	case PACKET_OVERFLOW:
		etm4_flush(decoder);
		decoder->walker.offset = packet->offset;
		walker_gap(&decoder->walker, GAP_OVERFLOW);
		break;
	case PACKET_IGNORE:
	case PACKET_CONDITIONAL:
	case PACKET_DATA_SYNC_MARKER:
	case PACKET_BRANCH_FUTURE_FLUSH:
		break;
	default:
		add_element(decoder, packet);
	}
}
