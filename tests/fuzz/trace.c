/* The targets whose input is a header, raw trace, and then the code that ran. */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#include "decode/coresight/capture_decode.h"
#include "fuzz/fuzz.h"
#include "pipeline/live/swo_filter.h"

#define FUNCTION_COUNT 16

/* Offsets in the header, which seeds.py writes. Numbers are little-endian. */
enum {
	AT_USE,
	AT_PROFILE,
	AT_FRAMING,
	AT_CHOICE, /* of piece sizes, cost unit and, for frames, protocol */
	AT_CODE_SIZE,
	AT_CODE_ADDRESS = AT_CODE_SIZE + 4,
	AT_REGISTERS = AT_CODE_ADDRESS + 8,
	HEADER_SIZE = AT_REGISTERS + 4 * TRACE_REGISTER_COUNT,
};

enum use {
	USE_PROFILE,
	USE_PIECES,
	USE_PACKETS,
	USE_FLOW,
	USE_COUNT
};

struct trial {
	struct cpu_model core;
	enum framing framing;
	unsigned int choice;
	const uint8_t *trace;
	size_t size;
	struct address_map images;
	uint64_t digests[256]; /* by source ID: sources may take turns differently */
};

/* The code, cut into functions of equal size. */
static struct image *make_image(const uint8_t *code, size_t size, uint64_t address)
{
	char table[FUNCTION_COUNT * 64], *end = table;
	size_t step = (size / FUNCTION_COUNT + 8) & ~(size_t)7;
	struct diag diag = { 0 };
	struct image *image;
	struct input input;

	for (size_t i = 0; i < FUNCTION_COUNT; i++)
		end += sprintf(end, "%016" PRIx64 " %016zx T f%zu\n", address + i * step, step, i);
	input_open_memory(&input, "code", table, end - table, &diag);
	REQUIRE(!image_read_symbols(&input, &image));
	REQUIRE((image->segments = malloc(sizeof(*image->segments))));
	image->segments[0] = (struct image_segment){ address, size, 0, code, true };
	image->segment_count = size > 0;
	image->machine = EM_AARCH64;
	return image;
}

static void digest(struct trial *trial, const struct trace_source *source, uint64_t value)
{
	trial->digests[source->id] = (trial->digests[source->id] ^ value) * 0x100000001b3 + 1;
}

static int on_ranges(void *ctx, const struct trace_source *source,
		     const struct instruction_range *ranges, size_t count)
{
	for (const struct instruction_range *range = ranges; range < ranges + count; range++) {
		digest(ctx, source, range->start);
		digest(ctx, source, range->end);
		digest(ctx, source, range->count * 2 + range->taken);
	}
	return 0;
}

static int on_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	digest(ctx, source, event->kind);
	digest(ctx, source, event->value);
	return 0;
}

static void decode_in_pieces(struct trial *trial, size_t piece_size, bool pauses)
{
	const struct flow_sink sink = { on_ranges, on_event, trial };
	struct trace_source source;
	const struct capture_buffer buffer = {
		.trace = { "trace", trial->framing, &source, 1, false },
		.images = &trial->images,
	};
	const struct decoder_options options = { .flow = &sink,
						 .code = capture_buffer_code(&buffer) };
	struct trace_decoder *decoder;
	struct diag diag = { 0 };

	cpu_model_describe(&trial->core, &source);
	memset(trial->digests, 0, sizeof(trial->digests));
	REQUIRE(!trace_decoder_new(&buffer.trace, &options, &diag, &decoder));
	for (size_t at = 0; at < trial->size; at += piece_size) {
		REQUIRE(!trace_decoder_feed(decoder, trial->trace + at,
					    MIN(piece_size, trial->size - at)));
		REQUIRE(!pauses || !trace_decoder_catch_up(decoder));
	}
	REQUIRE(!trace_decoder_finish(decoder));
	trace_decoder_free(decoder);
}

static void compare_pieces_with_whole(struct trial *trial)
{
	uint64_t whole[ARRAY_SIZE(trial->digests)];

	decode_in_pieces(trial, trial->size, false);
	memcpy(whole, trial->digests, sizeof(whole));
	/* A pause may change which framing is detected, and what is found out about an ITM. */
	decode_in_pieces(
		trial, trial->choice % 37 + 1,
		trial->choice % 2 && trial->core.protocol != &itm_protocol &&
			(trial->framing == FRAMING_NONE || trial->framing == FRAMING_MEMORY));
	REQUIRE(!memcmp(whole, trial->digests, sizeof(whole)));
}

static void use_trace(struct trial *trial, enum use use)
{
	const struct capture_options options = { .kind = CAPTURE_RAW,
						 .cpu_model = &trial->core,
						 .framing = trial->framing,
						 .images = &trial->images,
						 .threads = 1 };

	if (use == USE_PIECES)
		compare_pieces_with_whole(trial);
	else if (use == USE_PROFILE && trial->choice % 4 >= 2)
		fuzz_compare_profiles(fuzz_file(trial->trace, trial->size), &options);
	else if (use == USE_PROFILE)
		fuzz_profile(fuzz_file(trial->trace, trial->size), &options, trial->choice);
	else if (use == USE_PACKETS)
		fuzz_list_packets(fuzz_file(trial->trace, trial->size), &options);
	else
		fuzz_list_flow(fuzz_file(trial->trace, trial->size), &options);
}

static void fuzz_trace(const uint8_t *bytes, size_t size, const struct trace_protocol *protocol)
{
	if (size < HEADER_SIZE)
		return;

	size_t code_size = MIN(read_le32(bytes + AT_CODE_SIZE), size - HEADER_SIZE);
	/* No image wraps around the end of memory. */
	uint64_t address = MIN(read_le64(bytes + AT_CODE_ADDRESS), UINT64_MAX - 2 * size - 256);
	struct image *image = make_image(bytes + size - code_size, code_size, address & ~1ull);
	struct trial trial = {
		.core = { .name = "fuzz", .protocol = protocol, .profile = bytes[AT_PROFILE] % 3 },
		.framing = bytes[AT_FRAMING] % 4,
		.choice = bytes[AT_CHOICE],
		.trace = bytes + HEADER_SIZE,
		.size = size - HEADER_SIZE - code_size,
	};

	for (size_t i = 0; i < TRACE_REGISTER_COUNT; i++)
		trial.core.registers[i] = read_le32(bytes + AT_REGISTERS + 4 * i);
	if (!protocol)
		trial.core.protocol = trace_protocols[trial.choice % 4];
	if (!protocol && trial.framing == FRAMING_NONE)
		trial.framing = FRAMING_TPIU;
	REQUIRE(!address_map_add(&trial.images, (struct mapping){ .image = image }));
	use_trace(&trial, bytes[AT_USE] % USE_COUNT);
	address_map_free(&trial.images);
	image_close(image);
}

void fuzz_frames(const uint8_t *bytes, size_t size)
{
	fuzz_trace(bytes, size, NULL);
}

void fuzz_etm3(const uint8_t *bytes, size_t size)
{
	fuzz_trace(bytes, size, &etm3_protocol);
}

void fuzz_ptm(const uint8_t *bytes, size_t size)
{
	fuzz_trace(bytes, size, &ptm_protocol);
}

void fuzz_etm4(const uint8_t *bytes, size_t size)
{
	fuzz_trace(bytes, size, &etm4_protocol);
}

void fuzz_ete(const uint8_t *bytes, size_t size)
{
	fuzz_trace(bytes, size, &ete_protocol);
}

struct filtered {
	struct swo_filter filter;
	const uint8_t *expected;
};

static void check_filtered(void *ctx, const char *bytes, size_t size)
{
	struct filtered *filtered = ctx;

	if (size && !filtered->filter.is_swo) {
		REQUIRE(!memcmp(bytes, filtered->expected, size));
		filtered->expected += size;
	}
}

/* What `record` does not take for SWO must reach the screen unchanged. */
static void filter_in_pieces(const uint8_t *bytes, size_t size, size_t piece)
{
	struct filtered filtered = { { .emit = check_filtered, .ctx = &filtered }, bytes };

	for (size_t at = 0; at < size; at += piece)
		swo_filter_feed(&filtered.filter, (const char *)bytes + at, MIN(piece, size - at),
				(int64_t)at / 4);
	swo_filter_flush(&filtered.filter);
	REQUIRE(filtered.filter.is_swo || filtered.expected == bytes + size);
}

void fuzz_itm(const uint8_t *bytes, size_t size)
{
	if (size > HEADER_SIZE && bytes[AT_USE] % USE_COUNT == USE_PIECES)
		filter_in_pieces(bytes + HEADER_SIZE, size - HEADER_SIZE,
				 2 * bytes[AT_CHOICE] + 16);
	fuzz_trace(bytes, size, &itm_protocol);
}
