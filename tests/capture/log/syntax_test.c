#include "capture/log/syntax.h"

#include "base/util.h"
#include "support/unit.h"

static void checksum_is_crc16_ccitt_false(void **state)
{
	(void)state;
	assert_int_equal(console_checksum(FWTRACE_WIRE_CHECKSUM_START, "1234 56789", 10), 0x29b1);
}

/* A pipe may cut an item anywhere, and no part of one may pass for a verdict on the whole. */
static void unfinished_items_wait_for_more(void **state)
{
	static const struct {
		const char *text;
		enum console_kind kind;
	} cases[] = {
		{ "~0x00104e9c\033[0m(0x00100081)", CONSOLE_CALL },
		{ "~0x0010\033(B4e9c\033]0;title\a(0x00100081)", CONSOLE_CALL },
		{ "~0x00104e9c(0x0010\033]~", CONSOLE_CUT_CALL },
		{ "~0x00104e9c(0x0010\033[\n", CONSOLE_CUT_CALL },
		{ "~0xffffffc000104e9c(0xffffffc000100081)", CONSOLE_CALL },
		{ "~0x00104e9c(0x0010\n", CONSOLE_CUT_CALL },
		{ "~FWTRACE 1 dropped count=2\r", CONSOLE_NOTICE },
		{ "~R0001{ABC}0000", CONSOLE_BAD_WIRE_LINE },
	};
	char scratch[ITEM_SIZE_MAX + 1];
	struct console_item item;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		size_t size = strlen(cases[i].text);

		for (size_t part = 1; part < size; part++)
			assert_int_equal(syntax_parse(cases[i].text, part, false, &item, scratch),
					 SYNTAX_NEED_MORE);
		assert_int_equal(syntax_parse(cases[i].text, size, false, &item, scratch),
				 SYNTAX_ITEM);
		assert_int_equal(item.kind, cases[i].kind);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(checksum_is_crc16_ccitt_false),
		cmocka_unit_test(unfinished_items_wait_for_more),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
