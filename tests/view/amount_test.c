#include "view/amount.h"

#include "support/unit.h"

static void times_have_four_digits(void **state)
{
	static const struct {
		uint64_t ns;
		const char *text;
	} cases[] = {
		{ 0, "0 ns" },
		{ 999, "999 ns" },
		{ 1000, "1.000 us" },
		{ 10004, "10.00 us" },
		{ 10005, "10.01 us" },
		{ 99996, "100.0 us" },
		{ 999949, "999.9 us" },
		{ 999950, "1.000 ms" },
		{ 1234567890, "1.235 s" },
		{ 3600000000000, "3600.0 s" },
		{ UINT64_MAX, "18446744073.7 s" },
	};
	char text[AMOUNT_SIZE];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(amount_format(cases[i].ns, UNIT_NANOSECONDS, text),
				    cases[i].text);
	assert_string_equal(amount_format(UINT64_MAX, UNIT_CYCLES, text), "18446744073709551615");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(times_have_four_digits) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
