/* Counts a source's packets and gaps, in the same way with and without a flow sink. */
#pragma once

#include "decode/coresight/decoder.h"
#include "decode/coresight/parser.h"

/* Whether the packet itself reports a gap; if so, sets the cause. */
static inline bool packet_is_gap(const struct packet *packet, enum gap_cause *cause)
{
	switch (packet->kind) {
	case PACKET_INCOMPLETE:
		*cause = GAP_CUT_OFF;
		return true;
	case PACKET_RESERVED:
	case PACKET_BAD_SEQUENCE:
	case PACKET_BAD_MODE:
		*cause = GAP_BAD_PACKET;
		return true;
	case PACKET_OVERFLOW:
	case PACKET_ISYNC:
		*cause = GAP_OVERFLOW;
		return packet->kind == PACKET_OVERFLOW || packet->detail == ISYNC_OVERFLOW;
	default:
		return false;
	}
}

static inline void stats_count_packet(struct source_stats *stats, const struct packet *packet)
{
	enum gap_cause cause;

	if (packet_is_lost_bytes(packet)) {
		stats->bytes_lost += packet->size;
		return;
	}
	stats->packets++;
	stats->sync_points += packet->kind == PACKET_ASYNC;
	stats->overflows += packet_is_gap(packet, &cause);
}

void stats_count_gap(struct source_stats *stats, enum gap_cause cause, uint64_t address);
void stats_count_mismatch(struct source_stats *stats, uint64_t address);
/* Adds the counts of a later piece of the trace. */
void stats_add(struct source_stats *total, const struct source_stats *more);
