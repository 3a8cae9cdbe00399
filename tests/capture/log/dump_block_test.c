#include "capture/log/dump_block.h"

#include <inttypes.h>
#include <stdio.h>

#include "fwtrace_frame.h"
#include "support/unit.h"

#define OPENING    0x000
#define CLOSING    0x100
#define ALL        0x7
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static FILE *log_file;
static char *log_text;
static size_t log_size;
static char events[1024], notes[2048];
static uint64_t position, run;
static struct capture_buffer seen;
static struct trace_source seen_source;

static int set_up(void **state)
{
	(void)state;
	log_file = open_memstream(&log_text, &log_size);
	events[0] = notes[0] = '\0';
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	fclose(log_file);
	free(log_text);
	return 0;
}

static void write_log(void *ctx, const char *bytes, size_t size)
{
	fwrite(bytes, 1, size, ctx);
}

static void put_line(uint16_t number, const char *text)
{
	struct fwtrace_frames frames = { write_log, log_file, number, 'E' };

	fwtrace_frame_text(&frames, text, strlen(text));
}

/* `lines` has a bit for each of the three that survived. */
static void put_description(uint16_t copy, unsigned int lines, int dump, uint32_t size)
{
	char text[3][FWTRACE_FRAME_TEXT_MAX];

	snprintf(text[0], sizeof(text[0]),
		 "v=1 dump=%d size=%" PRIu32 " formatted=1 wrapped=1 sink=ETB cause=fault novel=1",
		 dump, size);
	snprintf(text[1], sizeof(text[1]),
		 "v=1 dump=%d protocol=ptm profile=A core=cortex-a9 ETMCR=10001000 ETMTRACEIDR=12",
		 dump);
	snprintf(text[2], sizeof(text[2]),
		 "v=1 dump=%d ETMIDR=411cf301 ETMCCER=8ea id=c0ffee offset=0x1000 end", dump);
	for (unsigned int n = 0; n < 3; n++)
		if (lines & 1u << n)
			put_line(copy + n, text[n]);
}

static uint8_t byte_at(uint64_t offset)
{
	return (uint8_t)(offset + offset / 251 + offset / 65537);
}

static void put_data(uint32_t from, uint32_t to)
{
	for (uint32_t offset = from; offset < to; offset += 80) {
		struct fwtrace_frames frames = { write_log, log_file, (uint16_t)(offset / 80),
						 'D' };
		uint8_t bytes[80];

		for (size_t n = 0; n < sizeof(bytes); n++)
			bytes[n] = byte_at(offset + n);
		fwtrace_frame_binary(&frames, bytes, MIN(to - offset, 80));
	}
}

static void put_dump(int dump, uint32_t size)
{
	put_description(OPENING, ALL, dump, size);
	put_data(0, size);
	put_description(CLOSING, ALL, dump, size);
}

static void event(const char *what, uint64_t number)
{
	size_t used = strlen(events);

	snprintf(events + used, sizeof(events) - used, "%s%" PRIu64 " ", what, number);
}

static int on_begin(void *ctx, const struct capture_buffer *buffer)
{
	(void)ctx;
	seen = *buffer;
	if (buffer->trace.source_count)
		seen_source = buffer->trace.sources[0];
	position = run = 0;
	event("sources=", buffer->trace.source_count);
	return 0;
}

static int on_data(void *ctx, const uint8_t *bytes, size_t size)
{
	(void)ctx;
	for (size_t n = 0; n < size; n++)
		if (bytes[n] != byte_at(position++))
			fail_msg("wrong byte at %" PRIu64, position - 1);
	run += size;
	return 0;
}

static void end_run(void)
{
	if (run)
		event("+", run);
	run = 0;
}

static int on_gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	(void)ctx;
	assert_int_equal(cause, BUFFER_GAP_DAMAGED);
	end_run();
	event("-", missing);
	position += missing;
	return 0;
}

static int on_end(void *ctx)
{
	(void)ctx;
	end_run();
	event("end=", position);
	return 0;
}

static void on_note(void *ctx, const char *message)
{
	size_t used = strlen(notes);

	(void)ctx;
	snprintf(notes + used, sizeof(notes) - used, "%s\n", message);
}

static int on_item(void *ctx, const struct console_item *item)
{
	return dump_reader_item(ctx, item);
}

static const char *read_log(void)
{
	const struct buffer_sink sink = { on_begin, on_data, on_gap, on_end, NULL };
	struct diag diag = { .note = on_note };
	struct dump_reader *reader = dump_reader_new("log", &sink, &diag);
	struct input input;

	fflush(log_file);
	input_open_memory(&input, "log", log_text, log_size, &diag);
	assert_int_equal(console_scan(&input, on_item, reader), 0);
	assert_int_equal(dump_reader_finish(reader), 0);
	input_close(&input);
	dump_reader_free(reader);
	return events;
}

static void a_whole_dump_describes_its_buffer(void **state)
{
	(void)state;
	fputs("booting\n", log_file);
	put_dump(1, 208);
	assert_string_equal(read_log(), "sources=1 +208 end=208 ");
	assert_string_equal(notes, "");
	assert_true(seen.wrapped && !seen.filled);
	assert_int_equal(seen.line, 2);
	assert_int_equal(seen.trace.framing, FRAMING_MEMORY);
	assert_int_equal(seen.load_offset, 0x1000);
	assert_int_equal(seen.build_id.size, 3);
	assert_ptr_equal(seen_source.protocol, &ptm_protocol);
	assert_int_equal(seen_source.id, 0x12);
	assert_int_equal(seen_source.registers[REG_ETMCR], 0x10001000);
}

static void dumps_follow_each_other_within_and_across_boots(void **state)
{
	(void)state;
	put_dump(1, 160);
	put_dump(2, 0);
	put_description(OPENING, ALL, 1, 160);
	put_data(0, 80);
	put_dump(1, 160);
	assert_string_equal(read_log(), "sources=1 +160 end=160 sources=1 end=0 "
					"sources=1 +80 -80 end=160 sources=1 +160 end=160 ");
}

static void missing_lines_become_gaps_of_their_size(void **state)
{
	(void)state;
	put_description(OPENING, ALL, 1, 496);
	put_data(80, 160);
	put_data(320, 480);
	put_description(CLOSING, ALL, 1, 496);
	assert_string_equal(read_log(), "sources=1 -80 +80 -160 +160 -16 end=496 ");
	assert_non_null(strstr(notes, "log:5: 2 lines of the dump damaged or missing"));
}

static void repeated_lines_count_once(void **state)
{
	(void)state;
	put_description(OPENING, ALL, 1, 400);
	put_description(OPENING, ALL, 1, 400);
	put_data(0, 320);
	put_data(80, 400);
	put_description(CLOSING, ALL, 1, 400);
	assert_string_equal(read_log(), "sources=1 +400 end=400 ");
}

static void each_copy_mends_the_other(void **state)
{
	(void)state;
	for (unsigned int lines = 0; lines <= ALL; lines++) {
		put_description(OPENING, lines, (int)lines, 160);
		put_data(0, 160);
		put_description(CLOSING, ALL & ~lines, (int)lines, 160);
	}
	read_log();
	for (size_t n = 0; n <= ALL; n++)
		assert_memory_equal(events + n * 23, "sources=1 +160 end=160 ", 23);
	assert_string_equal(notes, "");
}

static void a_line_lost_twice_is_named(void **state)
{
	(void)state;
	put_description(OPENING, 0x3, 1, 160);
	put_data(0, 160);
	put_description(CLOSING, 0x3, 1, 160);
	assert_string_equal(read_log(), "sources=0 +160 end=160 ");
	assert_non_null(strstr(notes, "it lacks ETMIDR, ETMCCER, OFFSET; give --core"));
}

static void data_alone_is_passed_on(void **state)
{
	(void)state;
	put_data(0, 30000);
	put_data(0, 160);
	assert_string_equal(read_log(), "sources=0 +30000 end=30000 sources=0 +160 end=160 ");
	assert_non_null(strstr(notes, "log:1: the dump's description is missing"));
}

static void line_numbers_wrap(void **state)
{
	const uint32_t wrap = 65536 * 80;

	(void)state;
	put_description(OPENING, ALL, 1, wrap + 800);
	put_data(0, wrap - 80);
	put_data(wrap + 80, wrap + 800);
	assert_string_equal(read_log(), "sources=1 +5242800 -160 +720 end=5243680 ");
}

static void a_later_version_is_skipped_by_name(void **state)
{
	(void)state;
	put_line(OPENING, "v=3 anything");
	put_data(0, 160);
	put_dump(1, 80);
	assert_string_equal(read_log(), "sources=1 +80 end=80 ");
	assert_string_equal(
		notes, "log:1: skipped a dump of version 3: this program reads up to version 2\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_whole_dump_describes_its_buffer),
		TEST(dumps_follow_each_other_within_and_across_boots),
		TEST(missing_lines_become_gaps_of_their_size),
		TEST(repeated_lines_count_once),
		TEST(each_copy_mends_the_other),
		TEST(a_line_lost_twice_is_named),
		TEST(data_alone_is_passed_on),
		TEST(line_numbers_wrap),
		TEST(a_later_version_is_skipped_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
