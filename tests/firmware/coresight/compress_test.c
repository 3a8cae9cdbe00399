/* The target's compressor against liblz4, and its frames against the host's deformatter. */
#include "capture/log/console.h"
#include "capture/log/dump_lz4.h"
#include "capture/log/reformatter.h"
#include "coresight_compress.h"
#include "decode/coresight/deformat.h"
#include "support/unit.h"

#define SIZE_MAX_TRIED 20000
#define ID             0x10

static uint8_t buffer[SIZE_MAX_TRIED], found[SIZE_MAX_TRIED], wanted[SIZE_MAX_TRIED];
static size_t found_size, covered, characters;
static struct dump_lz4 lz4;
static uint32_t seed = 1;

static uint32_t next_random(void)
{
	seed = seed * 1103515245 + 12345;
	return seed >> 16;
}

static void take_line(void *ctx, const char *text, size_t size)
{
	const struct wire_line line = {
		.payload = text + FWTRACE_WIRE_HEAD_SIZE,
		.payload_size = size - FWTRACE_WIRE_HEAD_SIZE - FWTRACE_WIRE_TAIL_SIZE - 1,
	};
	uint8_t bytes[CONSOLE_PAYLOAD_MAX];
	struct dump_lz4_block block;

	(void)ctx;
	assert_true(size <= FWTRACE_WIRE_DUMP_COLUMNS + 1);
	characters += size;
	dump_lz4_add(&lz4, lz4.next_index, bytes, wire_line_unpack(&line, bytes));
	if (text[1] != FWTRACE_WIRE_DUMP_STREAM_BLOCK_END)
		return;
	assert_true(dump_lz4_end_block(&lz4, &block));
	assert_int_equal(block.offset, covered);
	covered += block.length;
	memcpy(found + found_size, block.bytes, block.size);
	found_size += block.size;
}

static void compress(size_t size, uint32_t flags)
{
	const struct coresight_path path = { .sink.driver = &coresight_etr, .buffer = buffer };
	struct coresight session = { .path = &path, .state = CORESIGHT_STOPPED };
	struct fwtrace_frames writer = { .write = take_line };
	struct coresight_compressor compressor;

	for (size_t n = 0; n < sizeof(compressor); n++)
		((uint8_t *)&compressor)[n] = (uint8_t)(next_random() % 3);
	session.capture = (struct coresight_capture){ .capacity = sizeof(buffer),
						      .size = size,
						      .flags = flags };
	found_size = covered = characters = 0;
	coresight_compress(&session, &compressor);
	compressor.write_data(&session, &writer);
	assert_int_equal(covered, size);
}

/* Noise, in which one byte in `rarity` starts a copy of earlier bytes. */
static void fill(size_t size, uint32_t rarity, uint32_t longest)
{
	for (size_t at = 0; at < size;) {
		size_t distance = 1 + next_random() % 1100;
		size_t length =
			next_random() % rarity || distance > at ? 0 : next_random() % longest;

		for (; length && at < size; length--, at++)
			buffer[at] = buffer[at - distance];
		if (at < size)
			buffer[at++] = (uint8_t)next_random();
	}
}

static void any_bytes_come_back(void **state)
{
	static const uint32_t rarities[] = { 1, 5, 300, 1000, 100000 };

	(void)state;
	for (unsigned int trial = 0; trial < 300; trial++) {
		size_t size = trial < 40 ? trial : next_random() % SIZE_MAX_TRIED;

		fill(size, rarities[trial % ARRAY_SIZE(rarities)], trial % 2 ? 40 : 700);
		compress(size, CORESIGHT_UNFORMATTED);
		assert_int_equal(found_size, size);
		assert_memory_equal(found, buffer, size);
	}
}

static void a_run_of_one_byte_is_a_line_for_each_block(void **state)
{
	(void)state;
	memset(buffer, 0xf7, sizeof(buffer));
	compress(8192, CORESIGHT_UNFORMATTED);
	assert_memory_equal(found, buffer, 8192);
	assert_true(characters <= 160);
}

static size_t deformat(const uint8_t *frames, size_t size, uint8_t *bytes)
{
	uint8_t id = 0;
	size_t count = 0;

	for (size_t at = 0; at < size; at += FORMATTER_FRAME_SIZE) {
		struct formatter_frame frame;

		formatter_unpack(frames + at, at, &id, &frame);
		for (size_t n = 0; n < frame.count; n++) {
			if (frame.chunks[n].id != ID)
				continue;
			memcpy(bytes + count, frame.chunks[n].bytes, frame.chunks[n].size);
			count += frame.chunks[n].size;
		}
	}
	return count;
}

static void only_the_cores_bytes_are_kept(void **state)
{
	static const uint8_t ids[] = { ID, ID, 0, 0x11 };

	(void)state;
	fill(sizeof(buffer), 5, 40);
	for (size_t at = 0; at < sizeof(buffer); at += 2)
		buffer[at] =
			next_random() % 9 ? buffer[at] & 0xfe : ids[next_random() % 4] << 1 | 1;
	compress(sizeof(buffer), 0);
	assert_int_equal(found_size, deformat(buffer, sizeof(buffer), wanted));
	assert_memory_equal(found, wanted, found_size);
}

static void rebuilt_frames_hold_the_same_bytes(void **state)
{
	(void)state;
	for (size_t size = 0; size < 200; size++) {
		struct reformatter reformatter = { .id = ID };

		fill(size, 100000, 1);

		size_t made = reformatter_feed(&reformatter, buffer, size, found);

		reformatter_pad(&reformatter, found + made);
		assert_int_equal(deformat(found, made + FORMATTER_FRAME_SIZE, wanted), size);
		assert_memory_equal(wanted, buffer, size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_come_back),
		cmocka_unit_test(a_run_of_one_byte_is_a_line_for_each_block),
		cmocka_unit_test(only_the_cores_bytes_are_kept),
		cmocka_unit_test(rebuilt_frames_hold_the_same_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
