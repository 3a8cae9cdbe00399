#include "view/live/live.h"

#include "base/util.h"
#include "support/unit.h"

static void only_text_comes_through(void **state)
{
	static const struct {
		const char *bytes, *text;
		uint64_t noise;
	} cases[] = {
		{ "a\r\nb\n\rc\r\r\nd\re\n", "a\nb\nc\nd\ne\n", 0 },
		{ "a\r\n\r\nb\n\nc", "a\n\nb\n\nc", 0 },
		{ "\033[1;31mred\033[0m\033[2J\033(0\033c\tx\a", "red\tx", 0 },
		{ "\033[3\nnext", "\nnext", 0 },
		{ "25 \xc2\xb0 \xe2\x82\xac \xf0\x9f\x90\x9b",
		  "25 \xc2\xb0 \xe2\x82\xac \xf0\x9f\x90\x9b", 0 },
		{ "\xc2\x9b"
		  "2J",
		  "2J", 0 },
		{ "\xff\x9b\xe2\x82ok\x0e\x7f", "ok", 6 },
		{ "\xe0\x82\x9b\xed\xa0\x80ok", "ok", 6 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct plain_text plain = { 0 };
		char text[64] = "";

		for (const char *at = cases[i].bytes; *at; at++)
			strncat(text, plain.character, plain_text_feed(&plain, *at));
		assert_string_equal(text, cases[i].text);
		assert_int_equal(plain.noise, cases[i].noise);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_text_comes_through) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
