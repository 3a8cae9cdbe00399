#include "decode/coresight/stats.h"

#include "base/util.h"

static void widen_no_image(struct source_stats *stats, uint64_t low, uint64_t high)
{
	stats->no_image_low = stats->gaps[GAP_NO_IMAGE] ? MIN(stats->no_image_low, low) : low;
	stats->no_image_high = MAX(stats->no_image_high, high);
}

void stats_count_gap(struct source_stats *stats, enum gap_cause cause, uint64_t address)
{
	if (cause == GAP_NO_IMAGE)
		widen_no_image(stats, address, address);
	if (cause == GAP_MISMATCH)
		stats_count_mismatch(stats, address);
	stats->gaps[cause]++;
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
	total->overflows += more->overflows;
	total->bytes_lost += more->bytes_lost;
	if (more->gaps[GAP_NO_IMAGE])
		widen_no_image(total, more->no_image_low, more->no_image_high);
	for (size_t cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		total->gaps[cause] += more->gaps[cause];
	if (!total->mismatches)
		total->mismatch_address = more->mismatch_address;
	total->mismatches += more->mismatches;
}

uint64_t stats_gap_total(const struct source_stats *stats)
{
	uint64_t count = 0;

	for (int cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		count += stats->gaps[cause];
	return count;
}
