/* Counting, the same with and without a flow sink. */
#pragma once

#include "flow/decoder.h"

void stats_count_packet(struct source_stats *stats, const struct packet *packet);
/* Whether the packet itself tells of a gap, and the cause. */
bool packet_is_gap(const struct packet *packet, enum gap_cause *cause);

void stats_count_gap(struct source_stats *stats, enum gap_cause cause, uint64_t address);
void stats_count_mismatch(struct source_stats *stats, uint64_t address);
/* Adds the counts of a later piece of the trace. */
void stats_add(struct source_stats *total, const struct source_stats *more);
/* The gaps of every cause. */
uint64_t stats_gap_total(const struct source_stats *stats);
