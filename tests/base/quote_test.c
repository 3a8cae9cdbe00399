#include "base/quote.h"

#include "base/util.h"
#include "support/unit.h"

static void hostile_text_stays_text(void **state)
{
	static const struct {
		void (*write)(FILE *file, const char *text);
		const char *text, *expected;
	} cases[] = {
		{ quote_json, "a\"\\\n\xff\xc3\xa9", "\"a\\\"\\\\\\u000a\xef\xbf\xbd\xc3\xa9\"" },
		{ quote_dot, "\"];\\N&lt;", "\"\\\"];\\\\N&amp;lt;\"" },
		{ quote_csv, "main", "main" },
		{ quote_csv, "f<a,\"b\">", "\"f<a,\"\"b\"\">\"" },
		{ quote_csv, "=1+1", "\"'=1+1\"" },
		{ escape_xml, "</a>&\"", "&lt;/a&gt;&amp;&quot;" },
		{ escape_line, "\033[2J\xed\xa0", "\xef\xbf\xbd[2J\xef\xbf\xbd\xef\xbf\xbd" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char written[64] = "";
		FILE *file = fmemopen(written, sizeof(written), "w");

		cases[i].write(file, cases[i].text);
		fclose(file);
		assert_string_equal(written, cases[i].expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(hostile_text_stays_text) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
