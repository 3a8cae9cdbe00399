/* Prints the totals of a capture's sources. */
#include <inttypes.h>

#include "base/quote.h"
#include "decode/coresight/stats.h"
#include "decode/coresight/summary.h"

void capture_summary_print(const struct capture_summary *summary, FILE *file)
{
	if (!summary->info.buffers)
		return;
	fprintf(file, "%-4s %-8s %11s %11s %13s %11s %9s %10s  %s\n", "ID", "protocol", "bytes",
		"packets", "instructions", "sync points", "overflows", "bytes lost", "source");
	for (size_t i = 0; i < summary->sources.count; i++) {
		const struct trace_source *source = &summary->sources.items[i].source;
		const struct source_stats *stats = &summary->sources.items[i].stats;

		fprintf(file,
			"0x%02x %-8s %11" PRIu64 " %11" PRIu64 " %13" PRIu64 " %11" PRIu64
			" %9" PRIu64 " %10" PRIu64 "  ",
			source->id, trace_protocol_name(source->protocol), stats->bytes,
			stats->packets, stats->instructions, stats->sync_points, stats->overflows,
			stats->bytes_lost);
		escape_line(file, source->name);
		fputc('\n', file);
	}
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++) {
		uint64_t bytes = summary->skipped_bytes[id] + summary->undescribed_bytes[id];

		if (bytes)
			fprintf(file, "0x%02x %-8s %11" PRIu64 " %11s %13s %11s %9s %10s  (%s)\n",
				id, trace_protocol_name(NULL), bytes, "-", "-", "-", "-", "-",
				summary->skipped_bytes[id] ? "skipped" : "not described");
	}
}

static void print_source_json(FILE *file, const struct trace_source *source,
			      const struct source_stats *stats, bool is_first)
{
	fprintf(file, "%s\n    {\"id\": %u, \"name\": ", is_first ? "" : ",", source->id);
	quote_json(file, source->name);
	fprintf(file,
		", \"protocol\": \"%s\", \"bytes\": %" PRIu64 ", \"packets\": %" PRIu64
		", \"instructions\": %" PRIu64 ", \"sync_points\": %" PRIu64
		", \"overflows\": %" PRIu64 ", \"bytes_lost\": %" PRIu64 ", \"gaps\": %" PRIu64 "}",
		trace_protocol_name(source->protocol), stats->bytes, stats->packets,
		stats->instructions, stats->sync_points, stats->overflows, stats->bytes_lost,
		stats_gap_total(stats));
}

void capture_summary_print_json(const struct capture_summary *summary, FILE *file)
{
	size_t count = 0;

	fputc('[', file);
	for (; count < summary->sources.count; count++)
		print_source_json(file, &summary->sources.items[count].source,
				  &summary->sources.items[count].stats, !count);
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++) {
		const struct trace_source source = { .id = id };
		const struct source_stats stats = { .bytes = summary->skipped_bytes[id] +
							     summary->undescribed_bytes[id] };

		if (stats.bytes)
			print_source_json(file, &source, &stats, !count++);
	}
	fputs(count ? "\n  ]" : "]", file);
}
