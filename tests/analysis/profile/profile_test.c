#include "analysis/profile/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/script.h"
#include "support/unit.h"

/* Compares the functions that cost something, each as NAME SELF/TOTAL. */
static void expect(struct selection *selection, const char *script, const char *expected)
{
	struct profile profile = { 0 };
	const struct event_sink sink = profile_sink(&profile);
	struct player player;
	char found[256] = "", *at = found;

	player_init(&player, UNIT_CYCLES, selection, &sink);
	assert_int_equal(player_play(&player, script), 0);
	assert_int_equal(player_finish(&player), 0);
	assert_int_equal(profile_finish(&profile, &player.pipeline.events), 0);
	for (size_t i = 0; i < profile.functions.count; i++) {
		const struct function_cost *cost = &profile.functions.items[i];

		if (cost->total)
			at += sprintf(at, "%s%s %" PRIu64 "/%" PRIu64, at == found ? "" : ", ",
				      player.pipeline.catalog.functions.items[i]->name, cost->self,
				      cost->total);
	}
	assert_string_equal(found, expected);
	profile_free(&profile);
	player_free(&player);
}

static void a_crash_names_only_the_unknown_call_that_is_open(void **state)
{
	(void)state;
	expect(NULL, "?( 1 ) ?( 2 a( 4 ) 8 a( 16 CRASH=s", "(unknown) 1/1, a 20/20, s 10/30");
	expect(NULL, "?( 1 CRASH=s NEXT ?( 2 CRASH=s", "s 3/3");
}

static void runaway_recursion_counts_once(void **state)
{
	(void)state;
	expect(NULL, "?( 1 f( 2 f( 4 CRASH=f", "f 7/7");
}

static void the_name_does_not_pass_to_another_call_when_filtered(void **state)
{
	(void)state;
	expect(&(struct selection){ .depth = 2 }, "?( 1 a( 2 ?( 4 CRASH=s", "(unknown) 1/7, a 6/6");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_crash_names_only_the_unknown_call_that_is_open),
		cmocka_unit_test(runaway_recursion_counts_once),
		cmocka_unit_test(the_name_does_not_pass_to_another_call_when_filtered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
