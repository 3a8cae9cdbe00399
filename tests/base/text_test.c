#include "base/text.h"

#include "base/util.h"
#include "support/unit.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static void lines_are_the_same_however_saved(void **state)
{
	static const struct {
		const char *bytes;
		size_t size;
		const char *lines;
	} cases[] = {
		{ BYTES("one\r\ntwo\rthree\n\nfour"), "one|two|three||four|" },
		{ BYTES("\xef\xbb\xbf  one \t\n"), "one|" },
		{ BYTES("\033[1;31mo\0ne\033[0m\n"), "one|" },
		{ BYTES("\xff\xfeo\0\xe9\0\x3d\xd8\x00\xde\r\0\n\0"),
		  "o\xc3\xa9\xf0\x9f\x98\x80|" },
		{ BYTES("\033(B\033]0;title\aone\033]\ntwo\n"), "one|two|" },
		/* Lone surrogates, a value past U+10FFFF, and input that is cut off. */
		{ BYTES("\xff\xfeo\0\x00\xdc\x00\xdcn\0\x00\xd8t\0\x00\xd8\x00"),
		  "o" UTF8_REPLACEMENT UTF8_REPLACEMENT "n" UTF8_REPLACEMENT "t" UTF8_REPLACEMENT
		  "|" },
		{ BYTES("\xff\xfe\0\0o\0\0\0\0\0\x11\0\0\xd8\0\0n\0"),
		  "o" UTF8_REPLACEMENT UTF8_REPLACEMENT "|" },
		{ BYTES("\0o\0n\0e\0\n"), "one|" },
		{ BYTES("\xff\xfe\0\0o\0\0\0\n\0\0\0"), "o|" },
		{ BYTES("\xff\xfe is only noise\n"), "\xff\xfe is only noise|" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct diag diag = { 0 };
		struct input input;
		struct text text;
		char joined[64] = "", *end = joined, *line;

		input_open_memory(&input, "case", cases[i].bytes, cases[i].size, &diag);
		assert_int_equal(text_open(&text, &input), 0);
		while (text_line(&text, &line) > 0)
			end = stpcpy(stpcpy(end, line), "|");
		assert_string_equal(joined, cases[i].lines);
		text_close(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(lines_are_the_same_however_saved) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
