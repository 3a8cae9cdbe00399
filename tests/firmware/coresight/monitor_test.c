#include <stdlib.h>
#include <string.h>

#include "coresight_monitor.h"
#include "fake_chip.h"
#include "support/unit.h"

static const struct coresight_config *const configs[] = { &coresight_autofdo };
static struct coresight_monitor monitor;

static int set_up(void **state)
{
	monitor = (struct coresight_monitor){ .session = &chip.cs,
					      .configs = configs,
					      .config_count = 1 };
	return fake_chip_reset(state);
}

static const char *type(const char *text)
{
	chip.console_size = 0;
	chip.console[0] = '\0';
	while (*text)
		coresight_monitor_feed(&monitor, *text++);
	return chip.console;
}

static void any_number_but_zero_starts(void **state)
{
	(void)state;
	assert_string_equal(type("trace_running\n"), "0\n");
	assert_string_equal(type("trace_running 7\ntrace_running\n"), "1\n");
	assert_string_equal(type("trace_running 0\ntrace_running\n"), "0\n");
	assert_string_equal(type("trace_running -1\ntrace_running\n"), "1\n");
	assert_string_equal(type("trace_running off\n"), "usage: trace_running [N]\n");
}

static void mode_needs_both_numbers_and_keeps_four_bits(void **state)
{
	(void)state;
	assert_string_equal(type("trace_mode 5 18\ntrace_mode\n"), "1 2\n");
	assert_string_equal(type("trace_mode 0\ntrace_mode\n"),
			    "usage: trace_mode [CYCLE_ACCURATE PORT_SIZE]\n1 2\n");
}

static void lines_can_be_edited_and_end_in_any_way(void **state)
{
	(void)state;
	assert_string_equal(type("\b trace_runnx\bing\t\r\ntrace_runninh\x7fg\rtrace_running\n\n"),
			    "0\n0\n0\n");
	monitor.echo = true;
	assert_string_equal(type("trace_running\r\n"), "trace_running\n0\n");
}

static void a_long_line_is_not_run(void **state)
{
	(void)state;
	type("trace_running 1");
	for (int n = 0; n < 300; n++)
		type(" ");
	assert_string_equal(type("\ntrace_running\n"), "coresight: the line is too long\n0\n");
}

static void configurations_can_be_listed_and_changed(void **state)
{
	(void)state;
	assert_non_null(strstr(type("trace_config\n"), "autofdo: samples"));
	assert_non_null(strstr(type("trace_config describe autofdo\n"),
			       "preset 9: window=5000 period=4096\n"));
	assert_string_equal(type("trace_config select autofdo\n"),
			    "selected: autofdo window=5000 period=10000\n");
	assert_string_equal(type("trace_config select autofdo 4\ntrace_config set window 0x10\n"),
			    "selected: autofdo window=5000 period=16\n"
			    "selected: autofdo window=16 period=16\n");
	assert_string_equal(type("trace_config off\n"), "selected: none\n");
}

static void mistakes_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "trace\n", "no command trace" },
		{ "trace_info now\n", "usage: trace_info" },
		{ "trace_dump\n", "no capture to dump" },
		{ "trace_config select fast\n", "no such configuration" },
		{ "trace_config select autofdo 10\n", "no such preset" },
		{ "trace_config select autofdo\ntrace_config set width 1\n", "no such parameter" },
		{ "trace_config set window 65536\n", "above the parameter's maximum" },
		{ "trace_config set window 4294967296\n", "usage:" },
		{ "trace_config set window 18446744073709551617\n", "usage:" },
		{ "trace_config set window 1a\n", "usage:" },
		{ "trace_config set window 0x\n", "usage:" },
		{ "trace_option context_id_size 3\n", "no such value" },
		{ "trace_range include 8 8\n", "the range is empty" },
		{ "trace_discover\n", "no ROM table" },
	};

	(void)state;
	for (size_t n = 0; n < CORESIGHT_COUNT(cases); n++)
		if (!strstr(type(cases[n][0]), cases[n][1]))
			fail_msg("%s gave %s", cases[n][0], chip.console);
}

static void noise_does_no_harm(void **state)
{
	static const char *const pieces[] = {
		"trace_range ",
		"include ",
		"trace_config ",
		"set ",
		"select ",
		"autofdo ",
		"0x",
		"1 ",
		"99 ",
		"\b",
		"trace_running ",
		"\xff",
		"\n",
		"\n",
		"trace_option ",
		"trace_range exclude 1 2\n",
	};
	unsigned int seed = 1;

	(void)state;
	for (int n = 0; n < 100000; n++)
		type(pieces[rand_r(&seed) % CORESIGHT_COUNT(pieces)]);
	assert_int_equal(chip.cs.options.range_count, CORESIGHT_RANGES_MAX);
	type("\n");
	assert_string_equal(type("trace_running 0\ntrace_running\n"), "0\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(any_number_but_zero_starts, set_up),
		cmocka_unit_test_setup(mode_needs_both_numbers_and_keeps_four_bits, set_up),
		cmocka_unit_test_setup(lines_can_be_edited_and_end_in_any_way, set_up),
		cmocka_unit_test_setup(a_long_line_is_not_run, set_up),
		cmocka_unit_test_setup(configurations_can_be_listed_and_changed, set_up),
		cmocka_unit_test_setup(mistakes_are_named, set_up),
		cmocka_unit_test_setup(noise_does_no_harm, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
