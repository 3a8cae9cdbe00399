/* The generic decoder runs a protocol defined here: one with no sync packet and no ranges. */
#include "decode/coresight/packet_fields.h"
#include "decode/coresight/summary.h"
#include "decode/flow/flow_decoder.h"
#include "support/unit.h"

/* The only packet is this header and a 16-bit number to add to a running total. */
#define HEADER 0x42
#define SIZE   3
/* Enough for several pieces, with packets that straddle the cuts. */
#define PACKETS 50000

static int parse(struct packet_reader *in, uint8_t header)
{
	if (header != HEADER)
		return PACKET_RESERVED;
	in->packet->value = read_fixed(in, 2);
	return PACKET_EVENT;
}

static void follow(struct flow_decoder *decoder, const struct packet *packet)
{
	uint64_t *total = protocol_state(decoder);

	*total += packet->value;
	walker_report(&decoder->walker, FLOW_TRACE_EVENT, *total);
}

static const struct trace_protocol packets_only = { .name = "test", .parse = parse };
static const struct trace_protocol with_events = {
	.name = "test", .parse = parse, .state_size = sizeof(uint64_t), .follow = follow
};

static uint8_t trace[PACKETS * SIZE];
static uint64_t events, last_total;
static struct capture_summary summary;
static struct diag diag;

static int on_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	(void)ctx;
	(void)source;
	if (event->kind == FLOW_TRACE_EVENT) {
		events++;
		last_total = event->value;
	}
	return 0;
}

/* Detects the framing, and decodes flow unless `threads` is 0. Returns the source's totals. */
static const struct source_stats *decode(const struct trace_protocol *protocol, size_t size,
					 unsigned int threads)
{
	static const struct address_map no_images;
	static const struct flow_sink flow = { .event = on_event };
	struct decoder_options options = { .flow = threads ? &flow : NULL, .threads = threads };
	struct trace_source source;
	const struct capture_buffer buffer = { .trace = { .sources = &source, .source_count = 1 },
					       .images = &no_images };
	struct trace_decoder *decoder;

	capture_summary_free(&summary);
	summary = (struct capture_summary){ .info.buffers = 1, .decoded_flow = options.flow };
	events = last_total = 0;
	trace_source_init(&source, protocol, PROFILE_M);
	assert_int_equal(trace_decoder_new(&buffer.trace, &options, &diag, &decoder), 0);
	assert_int_equal(trace_decoder_feed(decoder, trace, size), 0);
	assert_int_equal(trace_decoder_finish(decoder), 0);
	assert_int_equal(capture_summary_add(&summary, &buffer, decoder, &diag), 0);
	trace_decoder_free(decoder);
	assert_int_equal(summary.totals.sources.count, 1);
	return &summary.totals.sources.items[0].stats;
}

static int make_trace(void **state)
{
	(void)state;
	for (size_t at = 0; at < sizeof(trace); at += SIZE)
		memcpy(trace + at, (uint8_t[]){ HEADER, 2, 0 }, SIZE);
	return 0;
}

static void packets_start_at_the_first_byte(void **state)
{
	(void)state;
	assert_int_equal(decode(&packets_only, sizeof(trace), 0)->packets, PACKETS);
	assert_int_equal(summary.framing, FRAMING_NONE);
	assert_int_equal(capture_summary_report(&summary, &diag), 0);
	assert_int_equal(decode(&packets_only, sizeof(trace), 1)->packets, PACKETS);
	assert_int_equal(capture_summary_report(&summary, &diag), 0);
}

static void state_carries_over_between_pieces(void **state)
{
	(void)state;
	for (unsigned int threads = 1; threads <= 4; threads += 3) {
		decode(&with_events, sizeof(trace), threads);
		assert_int_equal(events, PACKETS);
		assert_int_equal(last_total, 2 * PACKETS);
	}
}

static void a_bad_header_loses_one_byte(void **state)
{
	(void)state;
	memset(trace + SIZE, 0, SIZE);

	const struct source_stats *stats = decode(&with_events, sizeof(trace), 1);

	assert_int_equal(stats->bytes_lost, SIZE);
	assert_int_equal(events, PACKETS - 1);
}

static void an_empty_result_blames_the_packets_and_not_the_sync(void **state)
{
	(void)state;
	memset(trace, 0, 8);
	decode(&packets_only, 8, 0);
	assert_int_equal(capture_summary_report(&summary, &diag), ERR_EMPTY);
	assert_non_null(strstr(diag.error, "no packets: 8 bad packets"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(packets_start_at_the_first_byte, make_trace),
		cmocka_unit_test_setup(state_carries_over_between_pieces, make_trace),
		cmocka_unit_test_setup(a_bad_header_loses_one_byte, make_trace),
		cmocka_unit_test(an_empty_result_blames_the_packets_and_not_the_sync),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
