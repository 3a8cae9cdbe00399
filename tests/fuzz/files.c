/* The targets whose input is a file as a user would give it. */
#include <stdio.h>

#include "fuzz/fuzz.h"

#define HEAD_SIZE       (sizeof("~K0123{") - 1)
#define CHECKSUM_DIGITS 4

static int touch_item(void *ctx, const struct console_item *item)
{
	uint16_t *sum = ctx;

	REQUIRE(item->ending_size <= item->size);
	*sum = console_checksum(*sum, item->bytes, item->size);
	return 0;
}

void fuzz_console(const uint8_t *bytes, size_t size)
{
	const struct capture_options options = { .images = size % 4 ? fuzz_images() : NULL };
	struct diag diag = { 0 };
	struct input input;
	uint16_t sum = 0;

	/* Straight from memory, where a read past the end cannot hide in a file's buffer. */
	input_open_memory(&input, "log", bytes, size, &diag);
	REQUIRE(!console_scan(&input, touch_item, &sum));
	input_close(&input);
	fuzz_profile(fuzz_file(bytes, size), &options, size / 4 & FUZZ_PLACES_TEXT);
}

static void mend_frame(char *head, char *brace)
{
	char digits[CHECKSUM_DIGITS + 1];

	for (char *c = head + HEAD_SIZE; head[1] != 'E' && c < brace; c++)
		*c = (char)('!' + ((*c - '!') & 63));
	snprintf(digits, sizeof(digits), "%04x",
		 console_checksum(FWTRACE_WIRE_CHECKSUM_START, head + 1, brace - head - 1));
	memcpy(brace + 1, digits, CHECKSUM_DIGITS);
}

/* Corrects the sums of the binary unit that starts here, if there is a whole one. */
static void mend_unit(uint8_t *unit, size_t left)
{
	if (left < FWTRACE_WIRE_BINARY_HEAD_SIZE || unit[0] != FWTRACE_WIRE_PREFIX ||
	    unit[1] != FWTRACE_WIRE_BINARY_SYNC_1)
		return;

	size_t size = FWTRACE_WIRE_BINARY_HEAD_SIZE + read_le16(unit + 6);
	bool big_endian = unit[8] & FWTRACE_WIRE_BLOCK_BIG_ENDIAN;
	uint32_t sums[2] = { 0 };

	if (size + FWTRACE_WIRE_BINARY_TAIL_SIZE > left)
		return;
	for (size_t at = 0; at < size; at += 4) {
		sums[0] += read_uint(unit + at, 4, big_endian);
		sums[1] += sums[0];
	}
	for (size_t i = 0; i < FWTRACE_WIRE_BINARY_TAIL_SIZE; i++)
		unit[size + i] = sums[i / 4] >> 8 * (big_endian ? 3 - i % 4 : i % 4);
}

/* A log whose frames get the right checksums first, so that changes reach the readers behind. */
static void read_mended(const uint8_t *bytes, size_t size, const struct address_map *images)
{
	const struct capture_options options = { .images = size % 4 ? images : NULL };
	char *log = malloc(size + 1), *head = NULL;

	REQUIRE(log);
	memcpy(log, bytes, size);
	for (char *c = log; c + CHECKSUM_DIGITS < log + size; c++) {
		if (*c == '~') {
			head = c;
		} else if (*c == '}' && head && head + HEAD_SIZE <= c) {
			mend_frame(head, c);
			head = NULL;
		}
	}
	for (size_t at = 0; at < size; at++)
		mend_unit((uint8_t *)log + at, size - at);

	const char *path = fuzz_file((uint8_t *)log, size);

	fuzz_profile(path, &options, size / 4 & FUZZ_PLACES_TEXT);
	if (memmem(log, size, "~D", 2) || memmem(log, size, "~Z", 2))
		fuzz_list_packets(path, &options);
	free(log);
}

void fuzz_checksummed(const uint8_t *bytes, size_t size)
{
	read_mended(bytes, size, fuzz_images());
}

/* This image has call-frame information, so stacks reach the unwinder. */
void fuzz_samples(const uint8_t *bytes, size_t size)
{
	static struct address_map images;
	static struct diag diag;
	struct mapping elf = { 0 };

	if (!images.mappings.count)
		REQUIRE(!image_open_elf("tests/fixtures/v2/samples.elf", &diag, &elf.image) &&
			!address_map_add(&images, elf));
	read_mended(bytes, size, &images);
}

static int begin_buffer(void *ctx, const struct capture_buffer *buffer)
{
	(void)ctx;
	REQUIRE(buffer->images);
	return 0;
}

static int touch_bytes(void *ctx, const uint8_t *bytes, size_t size)
{
	uint8_t *sum = ctx;

	if (size)
		*sum += bytes[0] + bytes[size - 1];
	return 0;
}

static int skip_gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	(void)ctx;
	(void)missing;
	REQUIRE(cause == BUFFER_GAP_DAMAGED || cause == BUFFER_GAP_WRAPPED);
	return 0;
}

static int end_buffer(void *ctx)
{
	(void)ctx;
	return 0;
}

static void read_buffers(const uint8_t *bytes, size_t size, const struct capture_options *options)
{
	uint8_t sum = 0;
	const struct capture_sink sink = {
		.buffers = { begin_buffer, touch_bytes, skip_gap, end_buffer, &sum },
		.wants_sizes = size % 3 == 0,
	};
	struct capture_info info;
	struct diag diag = { 0 };
	struct input input;

	input_open_memory(&input, "capture", bytes, size, &diag);
	REQUIRE(!capture_read_input(&input, options, &sink, &info) || diag.error[0]);
	input_close(&input);
}

void fuzz_hex(const uint8_t *bytes, size_t size)
{
	const struct capture_options options = { .kind = CAPTURE_LOG,
						 .protocol = &etm4_protocol,
						 .reverse_words = size % 2 };

	read_buffers(bytes, size, &options);
}

void fuzz_perf(const uint8_t *bytes, size_t size)
{
	const struct capture_options options = { .images = fuzz_images(), .threads = 1 };

	read_buffers(bytes, size, &options);
	fuzz_profile(fuzz_file(bytes, size), &options, 0);
}

void fuzz_symbols(const uint8_t *bytes, size_t size)
{
	struct diag diag = { 0 };
	struct image *image = NULL;
	struct input input;

	input_open_memory(&input, "symbols", bytes, size, &diag);

	int err = image_read_symbols(&input, &image);

	input_close(&input);
	REQUIRE(!err || diag.error[0]);
	if (err)
		return;
	for (size_t i = 0; i < image->function_count; i++) {
		const struct symbol *function = &image->functions[i];
		uint64_t address;

		REQUIRE(function->start <= function->end);
		REQUIRE(!i || function[-1].end <= function->start);
		REQUIRE(function->start == function->end ||
			image_function_at(image, function->start) == function);
		REQUIRE(image_find_symbol(image, function->name, &address));
	}
	image_close(image);
}
