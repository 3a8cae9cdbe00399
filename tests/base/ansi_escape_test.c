#include "base/ansi_escape.h"

#include "base/util.h"
#include "support/unit.h"

static void only_sequences_are_removed(void **unused)
{
	static const char *const cases[][2] = {
		{ "a\033[1;31mb\033[?25l\033[>0c\033[2 q\033[3~c", "abc" },
		{ "a\033(Bb\033$)Cc\033#8\033([d", "abcd" },
		{ "a\0337b\033=c\033Md", "abcd" },
		{ "a\033]0;caf\xc3\xa9 ~\ab\033]8;;x\033\\c", "abc" },
		{ "a\033P1$r\033\\b\033Xs\033\\\033^p\033\\\033_a\033\\c", "abc" },
		{ "a\033[1\033[0mb\033\033[mc", "abc" },
		{ "a\033\xc3\xa9\033[\tb\a", "a\xc3\xa9\tb\a" },
	};

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		enum ansi_state state = ANSI_TEXT;
		char text[64] = "";

		for (const char *at = cases[i][0]; *at; at++)
			strncat(text, at, !ansi_escape_feed(&state, *at));
		assert_string_equal(text, cases[i][1]);
	}
}

static void line_endings_cancel_and_nuls_do_not(void **unused)
{
	(void)unused;
	for (enum ansi_state from = ANSI_TEXT; from <= ANSI_STRING; from++) {
		for (const char *ending = "\r\n"; *ending; ending++) {
			enum ansi_state state = from;

			ansi_escape_feed(&state, '\0');
			assert_int_equal(state, from);
			assert_false(ansi_escape_feed(&state, *ending));
			assert_int_equal(state, ANSI_TEXT);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_sequences_are_removed),
		cmocka_unit_test(line_endings_cancel_and_nuls_do_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
