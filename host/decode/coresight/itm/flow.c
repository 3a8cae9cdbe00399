/* Turns ITM and DWT packets into flow events, each after the local timestamp that dates it. */
#include "decode/coresight/itm/itm.h"
#include "decode/flow/flow_decoder.h"

static void release(struct flow_decoder *decoder, bool are_dated)
{
	struct itm_flow *flow = protocol_state(decoder);

	for (size_t i = 0; i < flow->held_count; i++) {
		flow->held[i].is_undated = !are_dated;
		batch_add_event(decoder->walker.batch, &flow->held[i]);
	}
	flow->held_count = 0;
}

void itm_flush(struct flow_decoder *decoder)
{
	release(decoder, false);
}

static struct flow_event *hold(struct flow_decoder *decoder, const struct packet *packet,
			       enum flow_event_kind kind, uint64_t value)
{
	struct itm_flow *flow = protocol_state(decoder);

	if (flow->held_count == ITM_HELD_MAX)
		itm_flush(decoder);

	struct flow_event *event = &flow->held[flow->held_count++];

	memset(event, 0, sizeof(*event));
	event->kind = kind;
	event->offset = packet->offset;
	event->value = value;
	return event;
}

/* The last event, if it is an access whose value may yet come; or NULL. */
static struct flow_event *open_access(struct itm_flow *flow)
{
	struct flow_event *last = flow->held_count ? &flow->held[flow->held_count - 1] : NULL;

	return last && last->kind == FLOW_DATA_ACCESS && !last->access.size ? last : NULL;
}

/* One access sends its PC or its address, and then its value. */
static void follow_access(struct flow_decoder *decoder, const struct packet *packet)
{
	struct flow_event *event = open_access(protocol_state(decoder));
	unsigned int id = packet->detail, size = itm_payload_size(packet);

	if (!event || event->access.comparator != DWT_COMPARATOR(id) || id < DWT_DATA_VALUE)
		event = hold(decoder, packet, FLOW_DATA_ACCESS, 0);
	event->access.comparator = DWT_COMPARATOR(id);
	if (id >= DWT_DATA_VALUE) {
		event->value = packet->value;
		event->access.size = size;
		event->access.is_write = id & 1;
	} else if (id & 1) {
		event->access.address = packet->value;
		event->access.address_size = size;
	} else if (size == 4) { /* a shorter one has only the low bits of the PC, or none */
		event->address = packet->value;
		event->has_address = true;
	}
}

static void follow_sample(struct flow_decoder *decoder, const struct packet *packet)
{
	if (itm_payload_size(packet) == 1) {
		hold(decoder, packet, packet->value ? FLOW_SAMPLE_PROHIBITED : FLOW_SAMPLE_ASLEEP,
		     0);
		return;
	}

	struct flow_event *event = hold(decoder, packet, FLOW_SAMPLE, 0);

	event->address = packet->value;
	event->has_address = true;
}

static void follow_dwt(struct flow_decoder *decoder, const struct packet *packet)
{
	static const enum flow_event_kind actions[] = { [1] = FLOW_HANDLER_ENTERED,
							FLOW_HANDLER_LEFT,
							FLOW_HANDLER_RESUMED };

	if (!itm_packet_is_defined(packet)) {
		itm_flush(decoder);
		decoder->walker.stats.bytes_lost += packet->size;
		walker_gap(&decoder->walker, GAP_BAD_PACKET);
	} else if (packet->detail == DWT_COUNTER_WRAP) {
		hold(decoder, packet, FLOW_COUNTER_WRAP, packet->value);
	} else if (packet->detail == DWT_PMU_OVERFLOW) {
		hold(decoder, packet, FLOW_PMU_OVERFLOW, packet->value);
	} else if (packet->detail == DWT_EXCEPTION) {
		hold(decoder, packet, actions[DWT_EXCEPTION_ACTION(packet->value)],
		     DWT_EXCEPTION_NUMBER(packet->value));
	} else if (packet->detail == DWT_PC_SAMPLE) {
		follow_sample(decoder, packet);
	} else {
		follow_access(decoder, packet);
	}
}

static void follow_global_time(struct flow_decoder *decoder, const struct packet *packet)
{
	struct itm_flow *flow = protocol_state(decoder);

	if (packet->kind == PACKET_TIMESTAMP_HIGH) {
		flow->global_time = replace_low_bits(packet->value << GLOBAL_LOW_BITS,
						     flow->global_time, GLOBAL_LOW_BITS);
		flow->awaits_high_bits = false;
	} else {
		flow->global_time =
			replace_low_bits(flow->global_time, packet->value, packet->updated_bits);
		flow->awaits_high_bits |= (packet->detail & GLOBAL_HIGH_BITS_DUE) != 0;
	}
	if (!flow->awaits_high_bits)
		hold(decoder, packet, FLOW_TIMESTAMP, flow->global_time);
}

void itm_follow(struct flow_decoder *decoder, const struct packet *packet)
{
	struct itm_flow *flow = protocol_state(decoder);
	struct flow_event *event;

	if (packet->flags & IN_DOUBT) {
		decoder->walker.stats.bytes_lost += packet->size;
		return;
	}
	switch (packet->kind) {
	case PACKET_OVERFLOW:
		itm_flush(decoder);
		walker_gap(&decoder->walker, GAP_OVERFLOW);
		break;
	case PACKET_LOCAL_TIMESTAMP:
		flow->has_local_time = true;
		flow->local_time += packet->value;
		walker_report(&decoder->walker, FLOW_LOCAL_TIMESTAMP, flow->local_time);
		release(decoder, true);
		break;
	case PACKET_TIMESTAMP:
	case PACKET_TIMESTAMP_HIGH:
		follow_global_time(decoder, packet);
		break;
	case PACKET_STIMULUS:
		event = hold(decoder, packet, FLOW_STIMULUS, packet->value);
		event->stimulus.port = packet->detail;
		event->stimulus.size = itm_payload_size(packet);
		break;
	case PACKET_DWT:
		follow_dwt(decoder, packet);
		break;
	default:
		break;
	}
	if (!flow->has_local_time && !decoder->source->survey.has_local_timestamps &&
	    !open_access(flow))
		itm_flush(decoder);
}
