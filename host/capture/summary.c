/* Adds up a capture's totals, and prints them. */
#include "capture/summary.h"

#include <inttypes.h>

#include "base/quote.h"
#include "flow/stats.h"

static struct source_stats *totals_of(struct capture_summary *summary,
				      const struct trace_source *source)
{
	struct source_summary added = { .source = *source };

	for (size_t i = 0; i < summary->sources.count; i++) {
		struct source_summary *known = &summary->sources.items[i];

		if (known->source.id == source->id && known->source.protocol == source->protocol &&
		    !strcmp(known->source.name, source->name))
			return &known->stats;
	}
	added.source.user = NULL;
	if (!array_push(&summary->sources, added))
		return NULL;
	return &summary->sources.items[summary->sources.count - 1].stats;
}

static uint64_t gap_count(const struct source_stats *stats)
{
	uint64_t count = 0;

	for (int cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		count += stats->gaps[cause];
	return count;
}

static bool has_code(const struct capture_buffer *buffer, const struct trace_source *source)
{
	const struct traced_core *core = source->user;

	for (size_t i = 0; i < buffer->images->mappings.count; i++) {
		if (buffer->images->mappings.items[i].image->segment_count)
			return true;
	}
	return core && core->dump_count;
}

static bool has_instruction_source(const struct trace_buffer *trace)
{
	for (size_t i = 0; i < trace->source_count; i++) {
		if (trace->sources[i].protocol != PROTOCOL_OTHER)
			return true;
	}
	return false;
}

int capture_summary_add(struct capture_summary *summary, const struct capture_buffer *buffer,
			const struct trace_decoder *decoder)
{
	const struct buffer_stats *whole = trace_decoder_stats(decoder);
	bool is_described[TRACE_ID_COUNT] = { [0] = true };

	summary->bytes += whole->bytes;
	if (!has_instruction_source(&buffer->trace)) {
		summary->skipped_bytes[buffer->trace.sources[0].id % TRACE_ID_COUNT] +=
			whole->bytes;
		return 0;
	}
	for (size_t i = 0; i < trace_decoder_source_count(decoder); i++) {
		const struct trace_source *source = trace_decoder_source(decoder, i);
		const struct source_stats *stats = trace_decoder_source_stats(decoder, i);
		struct source_stats *total;

		if (source->protocol == PROTOCOL_OTHER && !is_described[source->id])
			summary->skipped_bytes[source->id] += whole->id_bytes[source->id];
		is_described[source->id] = true;
		if (source->protocol == PROTOCOL_OTHER)
			continue;
		if (!(total = totals_of(summary, source)))
			return ERR_MEMORY;
		stats_add(total, stats);
		summary->instructions += stats->instructions;
		summary->gaps += gap_count(stats);
		summary->had_code |= has_code(buffer, source);
	}
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++) {
		if (!is_described[id])
			summary->undescribed_bytes[id] += whole->id_bytes[id];
	}
	summary->bytes_lost += whole->bytes_lost;
	summary->wrapped_buffers += buffer->wrapped;
	summary->filled_buffers += buffer->filled;
	summary->framing = whole->framing;
	summary->looks_byte_swapped |= whole->looks_byte_swapped;
	return 0;
}

void capture_summary_free(struct capture_summary *summary)
{
	free(summary->sources.items);
	summary->sources.items = NULL;
	summary->sources.count = summary->sources.capacity = 0;
}

void capture_summary_print(const struct capture_summary *summary, FILE *file)
{
	if (!summary->facts.buffers)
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
				id, trace_protocol_name(PROTOCOL_OTHER), bytes, "-", "-", "-", "-",
				"-", summary->skipped_bytes[id] ? "skipped" : "not described");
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
		gap_count(stats));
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
