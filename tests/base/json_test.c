#include "base/json.h"

#include "support/unit.h"

static char written[8192];

static struct json start(bool compact)
{
	return (struct json){ .file = fmemopen(written, sizeof(written), "w"), .compact = compact };
}

static void expect(struct json *json, const char *expected)
{
	while (json->depth)
		json_end(json);
	fclose(json->file);
	assert_string_equal(written, expected);
}

static void expect_document(bool compact, const char *expected)
{
	struct json json = start(compact);

	json_begin(&json, NULL, '{', JSON_LINES);
	json_begin(&json, "none", '[', JSON_LINES);
	json_end(&json);
	json_begin(&json, "rows", '[', JSON_LINES);
	json_number(&json, NULL, UINT64_MAX);
	json_begin(&json, NULL, '{', JSON_INLINE);
	json_fixed(&json, "t", 5, 3);
	json_string(&json, "s", "a\"\n");
	json_hex(&json, "\\", 0x1f);
	json_literal(&json, "n", "null");
	expect(&json, expected);
}

static void layouts(void **state)
{
	struct json json = start(false);

	(void)state;
	json_begin(&json, NULL, '[', JSON_LINES);
	expect(&json, "[\n]\n");
	expect_document(
		false,
		"{\n  \"none\": [],\n  \"rows\": [\n    18446744073709551615,\n"
		"    {\"t\": 0.005, \"s\": \"a\\\"\\u000a\", \"\\\\\": \"0x1f\", \"n\": null}\n"
		"  ]\n}\n");
	expect_document(
		true, "{\n\"none\":[],\n\"rows\":[\n18446744073709551615,\n"
		      "{\"t\":0.005,\"s\":\"a\\\"\\u000a\",\"\\\\\":\"0x1f\",\"n\":null}\n]\n}\n");
}

static void strings_of_any_length_cross_the_buffer(void **state)
{
	char text[1200] = "", expected[sizeof(written)];

	(void)state;
	for (size_t size = 0; size + 1 < sizeof(text); text[size++] = 'x') {
		struct json json = start(false);

		json_begin(&json, NULL, '{', JSON_INLINE);
		json_string(&json, "a", text);
		json_hex(&json, text, UINT64_MAX);
		json_number(&json, "b", size);
		snprintf(expected, sizeof(expected),
			 "{\"a\": \"%s\", \"%s\": \"0xffffffffffffffff\", \"b\": %zu}\n", text,
			 text, size);
		expect(&json, expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(layouts),
		cmocka_unit_test(strings_of_any_length_cross_the_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
