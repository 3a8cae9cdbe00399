#include <string.h>

#include "fwtrace_frame.h"
#include "support/unit.h"

static char sent[256];

static void keep_line(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	memcpy(sent, bytes, size);
	sent[size] = '\0';
}

/* The checksums are those of Python's binascii.crc_hqx(). */
static void text_is_summed_in_upper_case_without_spaces(void **state)
{
	struct fwtrace_frames writer = { .write = keep_line, .stream = 'D', .number = 0xffff };

	(void)state;
	fwtrace_frame_text(&writer, "core a9", 7);
	assert_string_equal(sent, "~Dffff{core a9}7b05\n");
	fwtrace_frame_text(&writer, "~{|}\n\xe9", 6);
	assert_string_equal(sent, "~D0000{?????"
				  "?}3b3d\n");
}

static void binary_is_cut_into_six_bits(void **state)
{
	struct fwtrace_frames writer = { .write = keep_line, .stream = 'E', .number = 0x12ab };

	(void)state;
	fwtrace_frame_binary(&writer, "\x00\x10\xbf\xff", 4);
	assert_string_equal(sent, "~E12ab{!\"#``Q}4b5d\n");
}

static void no_line_exceeds_120_columns(void **state)
{
	struct fwtrace_frames writer = { .write = keep_line, .stream = 'E' };
	char payload[200];

	(void)state;
	memset(payload, 'x', sizeof(payload));
	fwtrace_frame_binary(&writer, payload, sizeof(payload));
	assert_int_equal(strlen(sent), 121);
	fwtrace_frame_text(&writer, payload, sizeof(payload));
	assert_int_equal(strlen(sent), 121);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_summed_in_upper_case_without_spaces),
		cmocka_unit_test(binary_is_cut_into_six_bits),
		cmocka_unit_test(no_line_exceeds_120_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
