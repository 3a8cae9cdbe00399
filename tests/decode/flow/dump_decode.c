/*
 * Prints all that the decoder says about a capture, for tests to compare.
 * usage: dump_decode [OPTIONS] CAPTURE
 *   -p, -f       packets, or formatter frames, in place of flow
 *   -d           a digest of the ranges, in their place
 *   -c CHUNK     feed that many bytes at a time
 *   -l           catch up after each, as for a live input
 *   -g FROM:TO   treat those bytes as missing
 *   -t THREADS, -F FRAMING, -b BUFFER
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/capture.h"
#include "view/listing/packet_listing.h"

struct dump {
	struct decoder_options options;
	struct trace_decoder *decoder;
	struct diag diag;
	size_t chunk;
	uint64_t offset, missing_from, missing_to;
	uint64_t digest;
	enum framing framing;
	bool has_framing, digests, is_live;
};

static int print_chunk(void *ctx, const struct formatter_chunk *chunk)
{
	char line[FORMATTER_LINE_MAX];

	(void)ctx;
	fwrite(line, 1, formatter_chunk_format(chunk, line) - line, stdout);
	return 0;
}

static int print_packet(void *ctx, const struct trace_source *source, const struct packet *packet)
{
	char line[PACKET_LINE_MAX];

	(void)ctx;
	fwrite(line, 1, packet_format(source, packet, true, line) - line, stdout);
	return 0;
}

static void print_range(const struct trace_source *source, const struct instruction_range *range)
{
	static const char *const flags[] = { "direct", "indirect", "link",    "return",
					     "eret",   "cond",     "barrier", "unknown" };

	printf("%x range %" PRIx64 " %" PRIx64 " %u %s/%u %c", source->id, range->start, range->end,
	       range->count, isa_name(range->isa), range->last_size, range->taken ? 'E' : 'N');
	for (size_t bit = 0; bit < ARRAY_SIZE(flags); bit++)
		if (range->last >> bit & 1)
			printf(" %s", flags[bit]);
	if (range->has_cycles)
		printf(" cycles=%u", range->cycles);
	putchar('\n');
}

static int print_ranges(void *ctx, const struct trace_source *source,
			const struct instruction_range *ranges, size_t count)
{
	struct dump *dump = ctx;

	for (size_t i = 0; i < count; i++) {
		uint64_t words[sizeof(*ranges) / sizeof(uint64_t)];

		memcpy(words, &ranges[i], sizeof(words));
		for (size_t word = 0; word < ARRAY_SIZE(words); word++)
			dump->digest = (dump->digest + words[word] + source->id) * 0x100000001b3;
		if (!dump->digests)
			print_range(source, &ranges[i]);
	}
	return 0;
}

static void print_context(const struct core_context *context)
{
	static const char *const states[] = { "S", "N", "Root", "Realm" };

	putchar(' ');
	if (context->has_exception_level)
		printf("EL%u", context->exception_level);
	printf("%s %d-bit", states[context->security], context->aarch64 ? 64 : 32);
	if (context->has_vmid)
		printf(" vmid=%x", context->vmid);
	if (context->has_context_id)
		printf(" id=%x", context->context_id);
}

static int print_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	static const char *const kinds[] = { "trace-on",
					     "gap",
					     "exception",
					     "exception-return",
					     "context",
					     "timestamp",
					     "cycles",
					     "unknown-path",
					     "transaction-start",
					     "transaction-commit",
					     "transaction-fail",
					     "event",
					     "instrumentation",
					     "timestamp-marker",
					     "function-return" };
	const struct dump *dump = ctx;
	char name[EXCEPTION_NAME_MAX];

	printf("%x %s", source->id, kinds[event->kind]);
	if (event->kind == FLOW_GAP)
		printf(" (%s)", gap_cause_text(event->cause));
	if (event->kind == FLOW_EXCEPTION)
		printf(" (%s)", exception_name(source, event->value, name));
	if (event->kind == FLOW_CONTEXT)
		print_context(&event->context);
	if (event->kind == FLOW_TRACE_ON && event->reason == TRACE_ON_DEBUG_EXIT)
		printf(" debug");
	if (event->value)
		printf(" %" PRIu64, event->value);
	if (event->has_address)
		printf(" at %" PRIx64, event->address);
	printf(" @%" PRIu64, event->offset);
	if (dump->digests)
		printf(" after %" PRIx64, dump->digest);
	putchar('\n');
	return 0;
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct dump *dump = ctx;
	struct trace_buffer trace = buffer->trace;

	if (dump->has_framing)
		trace.framing = dump->framing;
	dump->offset = 0;
	dump->options.code = capture_buffer_code(buffer);
	return trace_decoder_new(&trace, &dump->options, &dump->diag, &dump->decoder);
}

static int gap(void *ctx, enum buffer_gap kind, uint64_t missing)
{
	struct dump *dump = ctx;

	dump->offset += missing;
	return trace_decoder_gap(dump->decoder, gap_cause_of(kind), dump->offset);
}

static int feed(void *ctx, const uint8_t *bytes, size_t size)
{
	struct dump *dump = ctx;
	int status = 0;

	for (size_t part; size && status >= 0; bytes += part, size -= part) {
		bool missing =
			dump->offset >= dump->missing_from && dump->offset < dump->missing_to;

		part = dump->offset < dump->missing_to ? 1 : MIN(size, dump->chunk);
		dump->offset += part;
		if (!missing)
			status = trace_decoder_feed(dump->decoder, bytes, part);
		else if (dump->offset == dump->missing_to)
			status = gap(dump, BUFFER_GAP_DAMAGED, 0);
		if (dump->is_live && status >= 0)
			status = trace_decoder_catch_up(dump->decoder);
	}
	return status;
}

static void print_totals(const struct dump *dump)
{
	const struct buffer_stats *buffer = trace_decoder_stats(dump->decoder);

	printf("# framing=%s bytes=%" PRIu64 " lost=%" PRIu64 " barriers=%" PRIu64
	       " swapped=%d digest=%" PRIx64 "\n",
	       framing_name(buffer->framing), buffer->bytes, buffer->bytes_lost, buffer->barriers,
	       buffer->looks_byte_swapped, dump->digest);
	for (size_t i = 0; i < trace_decoder_source_count(dump->decoder); i++) {
		const struct source_stats *stats = trace_decoder_source_stats(dump->decoder, i);

		printf("# id=%x bytes=%" PRIu64 " packets=%" PRIu64 " instructions=%" PRIu64
		       " syncs=%" PRIu64 " overflows=%" PRIu64 " lost=%" PRIu64
		       " mismatches=%" PRIu64 " no-image=%" PRIx64 "-%" PRIx64 "\n",
		       trace_decoder_source(dump->decoder, i)->id, stats->bytes, stats->packets,
		       stats->instructions, stats->sync_points, stats->overflows, stats->bytes_lost,
		       stats->mismatches, stats->no_image_low, stats->no_image_high);
	}
}

static void abandon(void *ctx)
{
	struct dump *dump = ctx;

	trace_decoder_free(dump->decoder);
	dump->decoder = NULL;
}

static int end(void *ctx)
{
	struct dump *dump = ctx;
	int status = trace_decoder_finish(dump->decoder);

	print_totals(dump);
	abandon(dump);
	return status;
}

int main(int argc, char **argv)
{
	struct dump dump = { .chunk = SIZE_MAX };
	struct flow_sink flow = { print_ranges, print_event, &dump };
	struct capture_sink sink = { .buffers = { begin, feed, gap, end, &dump },
				     .abandon = abandon };
	struct capture_options options = { 0 };
	struct capture_info info;

	for (int option; (option = getopt(argc, argv, "pfdlc:t:g:b:F:")) != -1;) {
		char *rest;

		dump.digests |= option == 'd';
		dump.is_live |= option == 'l';
		dump.has_framing |= option == 'F';
		if (option == 'p') {
			dump.options.packet = print_packet;
		} else if (option == 'f') {
			dump.options.formatter_chunk = print_chunk;
		} else if (option == 'c') {
			dump.chunk = strtoul(optarg, NULL, 0);
		} else if (option == 't') {
			dump.options.threads = strtoul(optarg, NULL, 0);
		} else if (option == 'g') {
			dump.missing_from = strtoul(optarg, &rest, 0);
			dump.missing_to = strtoul(rest + 1, NULL, 0);
		} else if (option == 'b') {
			options.buffer = optarg;
		} else if (option == '?' ||
			   (option == 'F' && !framing_parse(optarg, &dump.framing))) {
			return 2;
		}
	}
	if (!dump.options.packet && !dump.options.formatter_chunk)
		dump.options.flow = &flow;
	if (capture_read(argv[optind], &options, &sink, &dump.diag, &info) >= 0)
		return 0;
	fprintf(stderr, "%s\n", dump.diag.error);
	return 1;
}
