#include "view/source_table.h"

#include <inttypes.h>

#include "base/quote.h"

/* Stands in the protocol's column for an ID that was not decoded. */
#define NOT_DECODED "other"

void source_table_write(FILE *file, const struct trace_totals *totals)
{
	fprintf(file, "%-4s %-8s %11s %11s %13s %11s %9s %10s  %s\n", "ID", "protocol", "bytes",
		"packets", "instructions", "sync points", "overflows", "bytes lost", "source");
	for (size_t i = 0; i < totals->sources.count; i++) {
		const struct source_totals *source = &totals->sources.items[i];
		const struct source_stats *stats = &source->stats;

		fprintf(file,
			"0x%02x %-8s %11" PRIu64 " %11" PRIu64 " %13" PRIu64 " %11" PRIu64
			" %9" PRIu64 " %10" PRIu64 "  ",
			source->id, source->protocol, stats->bytes, stats->packets,
			stats->instructions, stats->sync_points, stats->overflows,
			stats->bytes_lost);
		escape_line(file, source->name);
		fputc('\n', file);
	}
	for (unsigned int id = 0; id < SOURCE_ID_COUNT; id++) {
		uint64_t bytes = totals->skipped_bytes[id] + totals->undescribed_bytes[id];

		if (bytes)
			fprintf(file, "0x%02x %-8s %11" PRIu64 " %11s %13s %11s %9s %10s  (%s)\n",
				id, NOT_DECODED, bytes, "-", "-", "-", "-", "-",
				totals->skipped_bytes[id] ? "skipped" : "not described");
	}
}

static void print_source_json(FILE *file, const struct source_totals *source, bool is_first)
{
	const struct source_stats *stats = &source->stats;
	fprintf(file, "%s\n    {\"id\": %u, \"name\": ", is_first ? "" : ",", source->id);
	quote_json(file, source->name);
	fprintf(file,
		", \"protocol\": \"%s\", \"bytes\": %" PRIu64 ", \"packets\": %" PRIu64
		", \"instructions\": %" PRIu64 ", \"sync_points\": %" PRIu64
		", \"overflows\": %" PRIu64 ", \"bytes_lost\": %" PRIu64 ", \"gaps\": %" PRIu64 "}",
		source->protocol, stats->bytes, stats->packets, stats->instructions,
		stats->sync_points, stats->overflows, stats->bytes_lost,
		losses_gap_count(&stats->losses));
}

void source_table_write_json(FILE *file, const struct trace_totals *totals)
{
	size_t count = 0;

	fputc('[', file);
	for (; count < totals->sources.count; count++)
		print_source_json(file, &totals->sources.items[count], !count);
	for (unsigned int id = 0; id < SOURCE_ID_COUNT; id++) {
		const struct source_totals source = {
			.id = id,
			.protocol = NOT_DECODED,
			.stats.bytes = totals->skipped_bytes[id] + totals->undescribed_bytes[id]
		};

		if (source.stats.bytes)
			print_source_json(file, &source, !count++);
	}
	fputs(count ? "\n  ]" : "]", file);
}
