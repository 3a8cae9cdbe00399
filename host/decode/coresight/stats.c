#include "decode/coresight/stats.h"

#include "base/util.h"

static void widen_no_image(struct source_stats *stats, uint64_t low, uint64_t high)
{
	stats->no_image_low =
		stats->losses.of[GAP_NO_IMAGE].gaps ? MIN(stats->no_image_low, low) : low;
	stats->no_image_high = MAX(stats->no_image_high, high);
}

void stats_count_gap(struct source_stats *stats, enum gap_cause cause, uint64_t address)
{
	if (cause == GAP_NO_IMAGE)
		widen_no_image(stats, address, address);
	if (cause == GAP_MISMATCH)
		stats_count_mismatch(stats, address);
	/* Gaps can number millions, and after the first of a cause only the count changes. */
	if (stats->losses.of[cause].gaps)
		stats->losses.of[cause].gaps++;
	else
		losses_add(&stats->losses, (struct gap){ .cause = cause });
}

void stats_count_mismatch(struct source_stats *stats, uint64_t address)
{
	if (!stats->mismatches++)
		stats->mismatch_address = address;
}

void stats_add(struct source_stats *total, const struct source_stats *more)
{
	total->bytes += more->bytes;
	total->packets += more->packets;
	total->instructions += more->instructions;
	total->sync_points += more->sync_points;
	total->has_sync |= more->has_sync;
	total->overflows += more->overflows;
	total->bytes_lost += more->bytes_lost;
	if (more->losses.of[GAP_NO_IMAGE].gaps)
		widen_no_image(total, more->no_image_low, more->no_image_high);
	losses_merge(&total->losses, &more->losses);
	if (!total->mismatches)
		total->mismatch_address = more->mismatch_address;
	total->mismatches += more->mismatches;
}
