/* Adds up the totals of a capture's buffers. */
#include "decode/coresight/summary.h"

#include "decode/coresight/stats.h"

_Static_assert(SOURCE_ID_COUNT == TRACE_ID_COUNT, "the totals have a slot for each trace ID");

static struct source_stats *totals_of(struct trace_totals *totals,
				      const struct trace_source *source)
{
	struct source_totals added = { .id = source->id,
				       .protocol = trace_protocol_name(source->protocol) };

	for (size_t i = 0; i < totals->sources.count; i++) {
		struct source_totals *known = &totals->sources.items[i];

		if (known->id == added.id && !strcmp(known->protocol, added.protocol) &&
		    !strcmp(known->name, source->name))
			return &known->stats;
	}
	snprintf(added.name, sizeof(added.name), "%s", source->name);
	if (!array_push(&totals->sources, added))
		return NULL;
	return &totals->sources.items[totals->sources.count - 1].stats;
}

static bool has_code(const struct capture_buffer *buffer, const struct trace_source *source)
{
	const struct traced_core *core = source->user;

	for (size_t i = 0; i < buffer->images->mappings.count; i++)
		if (buffer->images->mappings.items[i].image->segment_count)
			return true;
	return core && core->dump_count;
}

static bool has_decoded_source(const struct trace_buffer *trace)
{
	for (size_t i = 0; i < trace->source_count; i++)
		if (trace->sources[i].protocol)
			return true;
	return false;
}

int capture_summary_add(struct capture_summary *summary, const struct capture_buffer *buffer,
			const struct trace_decoder *decoder, struct diag *diag)
{
	const struct buffer_stats *whole = trace_decoder_stats(decoder);
	bool is_described[TRACE_ID_COUNT] = { [0] = true };

	summary->bytes += whole->bytes;
	if (!has_decoded_source(&buffer->trace)) {
		summary->totals.skipped_bytes[buffer->trace.sources[0].id % TRACE_ID_COUNT] +=
			whole->bytes;
		return 0;
	}
	for (size_t i = 0; i < trace_decoder_source_count(decoder); i++) {
		const struct trace_source *source = trace_decoder_source(decoder, i);
		const struct source_stats *stats = trace_decoder_source_stats(decoder, i);
		struct source_stats *total;

		if (!source->protocol && !is_described[source->id])
			summary->totals.skipped_bytes[source->id] += whole->id_bytes[source->id];
		is_described[source->id] = true;
		if (!source->protocol)
			continue;
		/* Junk has any ID. A buffer's only source is kept, sync point or not. */
		if (trace_decoder_source_is_tentative(decoder, i) &&
		    trace_decoder_source_count(decoder) > 1) {
			summary->unsynced_bytes[source->id] += stats->bytes;
			continue;
		}
		if (!(total = totals_of(&summary->totals, source)))
			return diag_no_memory(diag);
		if (summary->totals.sources.count > SUMMARY_SOURCES_MAX)
			return diag_fail(diag, ERR_LIMIT, "%s: has more than %d trace sources",
					 summary->info.name, SUMMARY_SOURCES_MAX);
		stats_add(total, stats);
		summary->totals.instructions += stats->instructions;
		summary->expects_instructions |=
			summary->decoded_flow && trace_source_has_instructions(source);
		summary->had_code |= has_code(buffer, source);
	}
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++)
		if (!is_described[id])
			summary->totals.undescribed_bytes[id] += whole->id_bytes[id];
	summary->bytes_lost += whole->bytes_lost;
	summary->wrapped_buffers += buffer->wrapped;
	summary->filled_buffers += buffer->filled;
	summary->framing = whole->framing;
	summary->looks_byte_swapped |= whole->looks_byte_swapped;
	return 0;
}

void capture_summary_free(struct capture_summary *summary)
{
	free(summary->totals.sources.items);
	memset(&summary->totals.sources, 0, sizeof(summary->totals.sources));
}
