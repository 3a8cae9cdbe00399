#include "view/timeline/timeline.h"

#include "support/script.h"
#include "support/unit.h"

static void append_value(FILE *file, const char *line, const char *key, const char *before)
{
	const char *at = strstr(line, key);

	if (at)
		fprintf(file, "%s%.*s", before, (int)strcspn(at + strlen(key), "\",}"),
			at + strlen(key));
}

/* Compares the events of one category, each as PHASE NAME@TIME+DURATION. */
static void expect(const char *script, const char *category, const char *expected)
{
	char *json, *found;
	size_t json_size, found_size;
	struct player player;
	struct timeline timeline;
	const struct event_sink sink = timeline_sink(&timeline);
	FILE *file = open_memstream(&found, &found_size);

	timeline_init(&timeline, open_memstream(&json, &json_size), &player.pipeline.events);
	player_init(&player, strcmp(category, "pause") != 0 ? UNIT_CYCLES : UNIT_NANOSECONDS, NULL,
		    &sink);
	assert_int_equal(player_play(&player, script), 0);
	assert_int_equal(player_finish(&player), 0);
	assert_int_equal(timeline_finish(&timeline), 0);
	fclose(timeline.out.json.file);
	for (char *rest = json, *line; (line = strsep(&rest, "\n"));) {
		const char *at = strstr(line, "\"cat\":\"");

		if (!at || strncmp(at + strlen("\"cat\":\""), category, strlen(category)) != 0)
			continue;
		append_value(file, line, "\"ph\":\"", ftell(file) ? ", " : "");
		append_value(file, line, "\"name\":\"", " ");
		append_value(file, line, "\"ts\":", "@");
		append_value(file, line, "\"dur\":", "+");
		append_value(file, line, "\"value\":", "=");
	}
	fclose(file);
	assert_string_equal(found, expected);
	free(found);
	free(json);
	timeline_free(&timeline);
	player_free(&player);
}

static void a_core_shows_what_it_ran(void **state)
{
	(void)state;
	expect("m( 1 !irq i( 2 ) ! 4 @led l( 8 GAP ~100 l?( 16 )", "running",
	       "X main@0+1, X irq@1+2, X main@3+4, X led@7+8, X led@115+16");
	expect("m( 5 GAP", "gap", "i gap@5");
	expect("m( 5 CRASH", "crash", "i crash@5");
}

static void a_task_that_moves_does_not_go_back_in_time(void **state)
{
	(void)state;
	expect("10 @t a( 1 @main #1 2 @t b( 1 ) 20 )", "call", "B a@10, B b@10, E b@10, E a@23");
}

static void spans_may_overlap_or_lack_an_end(void **state)
{
	const char *script = "m( }early {a 1 {b 1 }a 1 *point )";

	(void)state;
	expect(script, "span", "b a@0, b b@1, e a@2, e b@3");
	expect(script, "mark", "i early@0, i point@3");
}

static void a_long_pause_is_shown_as_the_tracers(void **state)
{
	(void)state;
	expect("m( 1000 a( ~500 1000 ) ~3000000 1000 )", "pause",
	       "B [tracer]@2.500, E [tracer]@3002.500");
}

static void tasks_have_states_and_wakers(void **state)
{
	const char *script =
		"@a :value=x,-5 1 :wait=q @b :ready=b 2 :give=q,1 :ready=a 4 @a f( :take=q,0 8 ) :delay "
		"@b 16 :ready=a :alloc=f,8,24 :sleep 32 GAP ~100 :free=8 64";

	(void)state;
	expect(script, "state",
	       "X running@0+1, X waits for q@1+2, X running@1+6, X ready@3+4, X running@7+8, X ready@7+8, "
	       "X delayed@15+16, X asleep@31+32, X ready@31+32, X running@15+48, X running@163+64");
	expect(script, "wake", "s wakes@3, f wakes@7");
	expect("@a :wait=q @b 1 ::give=q,1 ::ready=a 1 @a 1", "wake", "");
	expect(script, "counter",
	       "C x@0=-5, C q level@3=1, C q level@7=0, C heap bytes@31=24, C heap bytes@163=0");
	expect(script, "running", "X a@0+1, X b@1+6, X a@7+8, X b@15+48, X b@163+64");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_core_shows_what_it_ran),
		cmocka_unit_test(tasks_have_states_and_wakers),
		cmocka_unit_test(a_task_that_moves_does_not_go_back_in_time),
		cmocka_unit_test(spans_may_overlap_or_lack_an_end),
		cmocka_unit_test(a_long_pause_is_shown_as_the_tracers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
