#include <inttypes.h>
#include <stdio.h>

#include "support/unit.h"
#include "analysis/profile/profile.h"
#include "support/script.h"

#define PATTERNS(...)                                    \
	.patterns = { (struct pattern[]){ __VA_ARGS__ }, \
		      sizeof((struct pattern[]){ __VA_ARGS__ }) / sizeof(struct pattern) }
#define FUNCTION(name)                                   \
	{                                                \
		.kind = PATTERN_FUNCTION, .text = (name) \
	}
#define HIDE(name)                                   \
	{                                            \
		.kind = PATTERN_HIDE, .text = (name) \
	}
#define SOURCE(name)                                   \
	{                                              \
		.kind = PATTERN_SOURCE, .text = (name) \
	}
#define TASK(name)                                   \
	{                                            \
		.kind = PATTERN_TASK, .text = (name) \
	}
#define AT(time)                               \
	{                                      \
		.given = true, .value = (time) \
	}

/* What comes out is written much as a script is, with "SELF/TOTAL)" for a return. */
static int write_entry(void *file, const struct stack_frame *frame)
{
	fprintf(file, "%s%s%s( ", frame->depth || frame->track->name[0] ? "" : "^",
		frame->function->name,
		frame->call    ? "" :
		frame->resumed ? "+" :
				 "?");
	return 0;
}

static int write_return(void *file, const struct stack_frame *frame)
{
	if (frame->total)
		fprintf(file, "%" PRIu64 "/%" PRIu64 "%s", frame->self, frame->total,
			frame->returned ? "" : "?");
	fputs(") ", file);
	return 0;
}

static int write_count(void *file, const struct call *call, uint64_t count,
		       const struct log_text *record)
{
	assert_null(record);
	fprintf(file, "%s>%s*%" PRIu64 " ", call->caller->name, call->callee->name, count);
	return 0;
}

static void expect(enum cost_unit unit, struct selection *selection, const char *script,
		   const char *expected)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	const struct event_sink sink = {
		.ctx = file, .enter = write_entry, .leave = write_return, .counted = write_count
	};
	struct player player;

	player_init(&player, unit, selection, &sink);

	int err = player_play(&player, script);

	if (!err)
		err = player_finish(&player);
	fclose(file);
	if (err && !strstr(player.diag.error, expected))
		fail_msg("%s", player.diag.error);
	if (!err) {
		text[size - 1] = '\0';
		assert_string_equal(text, expected);
	}
	free(text);
	player_free(&player);
}

#define TIMED(script, expected, ...) \
	expect(UNIT_CYCLES, &(struct selection){ __VA_ARGS__ }, script, expected)
#define UNTIMED(script, expected, ...) \
	expect(UNIT_NONE, &(struct selection){ __VA_ARGS__ }, script, expected)

static const char boot[] = "main( 1 a( 2 b( 4 ) c( 8 b( 16 ) ) ) b( 32 ) )";

static void by_function(void **state)
{
	(void)state;
	TIMED(boot, "c( b( 16/16) 8/24)", PATTERNS(FUNCTION("c")));
	TIMED(boot, "b( 4/4) c( b( 16/16) 8/24) b( 32/32)", PATTERNS(FUNCTION("[bc]")));
	TIMED(boot, "main( b( 32/32) 31/63)", PATTERNS(HIDE("a")));
	TIMED(boot, "a( c( 24/24) 6/30)", PATTERNS(FUNCTION("a"), HIDE("b")));
	TIMED(boot, "nothing that ran matches --function 'z'", PATTERNS(FUNCTION("z")));
	TIMED(boot, "the filters leave no call", PATTERNS(HIDE("main")));
}

static void by_depth_and_source(void **state)
{
	(void)state;
	TIMED(boot, "main( a( 30/30) b( 32/32) 1/63)", .depth = 2);
	TIMED(boot, "a( b( 4/4) c( 24/24) 2/30)", PATTERNS(FUNCTION("a")), .depth = 2);
	TIMED(boot, "a( b( 4/4) b( 16/16) 10/30) b( 32/32)",
	      PATTERNS(SOURCE("a.c"), SOURCE("src/b")));
	TIMED(boot, "c( 24/24)", PATTERNS(SOURCE("./c/")));
	TIMED(boot, "built with -g", PATTERNS(SOURCE("rc/a")));
}

static void by_time(void **state)
{
	(void)state;
	TIMED(boot, "main+( a+( b+( 2/2) c( b( 5/5?) 8/13?) 0/15?) 0/15?)", .from = AT(5),
	      .to = AT(20));
	TIMED(boot, "main+( a+( c( b( 16/16) 8/24) 0/24) 0/24?)", .from = AT(7), .to = AT(31));
	TIMED(boot, "main+( b+( 3/3?) 0/3?)", .from = AT(40), .to = AT(43));
	TIMED("a( 10 ~90 )", "a+( 5/5)", .from = AT(50));
	TIMED("a( 4 ) NEXT a( 4 )", "a+( 1/1) a+( 1/1)", .from = AT(3));
	TIMED(boot, "ends at 63 cycles, before --from", .from = AT(63));
	TIMED(boot, "counts cycles, not seconds", .to = { true, true, 5 });
	UNTIMED("a>b", "which --to needs; CONFIG_TRACE_RING=y", .to = AT(5));
}

static void by_span(void **state)
{
	const char *script = "a( 1 {load 2 b( 4 ) }load 8 {other b( 16 ) }other {load 32 }load )";

	(void)state;
	TIMED(script, "a+( b( 4/4) 2/6?) a+( 32/32?)", .span = "load");
	TIMED(script, "no span named 'save'", .span = "save");
}

static void by_task_and_core(void **state)
{
	const char *script = "a( 1 !irq i( 2 ) ! 4 @led l( 8 #1 c( 16 ) #0 @main 32 )";

	(void)state;
	TIMED(script, "i( 2/2) l( 8/8?)", PATTERNS(TASK("irq"), TASK("led")));
	TIMED(script, "c( 16/16)", .has_cpu = true, .cpu = 1);
	TIMED(script, "a( 37/37)", PATTERNS(FUNCTION("a")));
}

static void calls_without_frames(void **state)
{
	const char *counts = "main>a*1 a>b*5 b>c*7";

	(void)state;
	TIMED("a( 1 a>x*1 ) b( 1 b>y*1 )", "b( b>y*1 1/1)", PATTERNS(FUNCTION("b")));
	UNTIMED(counts, "main>a*1 a>b*5", PATTERNS(FUNCTION("a")));
	UNTIMED(counts, "main>a*1", PATTERNS(HIDE("b")));
	UNTIMED(counts, "--depth needs their order", .depth = 1);
}

static void text_records(void **state)
{
	(void)state;
	expect(UNIT_NONE, NULL, "s>m m>a a>b a>c m>d", "s?( m( a( b( ) c( ) ) d( ) ) )");
	expect(UNIT_NONE, NULL, "m>a q>b q>b a>c", "m?( a( ^q?( b( ) b( ) ) c( ) ) )");
	expect(UNIT_NONE, NULL, "m>a GAP a>b", "m?( a( ) ) a?( b( ) )");
	expect(UNIT_NONE, NULL, "m>f f>f f>f f>f", "m?( f( f( ) f( ) f( ) ) )");
	expect(UNIT_NONE, NULL, "a>b b>a a>b b>a a>b", "a?( b( a( b( a( ) ) b( ) ) ) )");
	UNTIMED("s>m m>a a>b m>d", "s?( m( a( ) d( ) ) )", .depth = 2);
	UNTIMED("s>m m>a a>b m>d", "a( b( ) )", PATTERNS(FUNCTION("a")));
}

struct totals {
	uint64_t calls[16], self[16];
};

static void add_totals(struct totals *totals, const char *script, struct selection *selection)
{
	struct profile profile = { 0 };
	const struct event_sink sink = profile_sink(&profile);
	struct player player;

	player_init(&player, UNIT_CYCLES, selection, &sink);
	assert_int_equal(player_play(&player, script), 0);

	int err = player_finish(&player);

	assert_true(!err || err == ERR_EMPTY);
	assert_int_equal(profile_finish(&profile, &player.pipeline.events), 0);
	for (size_t i = 0; i < profile.functions.count; i++) {
		totals->calls[i] += profile.functions.items[i].calls;
		totals->self[i] += profile.functions.items[i].self;
	}
	profile_free(&profile);
	player_free(&player);
}

static void windows_add_up_to_the_whole(void **state)
{
	(void)state;
	for (unsigned int seed = 0; seed < 200; seed++) {
		char *script = script_random(seed, 300);
		struct totals whole = { 0 }, parts = { 0 };
		const struct window_edge first = AT(1 + seed), second = AT(2 + seed + seed % 37);

		add_totals(&whole, script, NULL);
		add_totals(&parts, script, &(struct selection){ .to = first });
		add_totals(&parts, script, &(struct selection){ .from = first, .to = second });
		add_totals(&parts, script, &(struct selection){ .from = second });
		assert_memory_equal(&whole, &parts, sizeof(whole));
		free(script);
	}
}

#define FUTURE_KIND ((enum point_kind)100)

static int add_point_time(void *sum, const struct point *point)
{
	assert_int_equal(point->kind, FUTURE_KIND);
	*(uint64_t *)sum += point->core->now;
	return 0;
}

static void points_of_an_unknown_kind(void **state)
{
	uint64_t sum = 0;
	const struct event_sink sink = { .ctx = &sum, .point = add_point_time };
	struct selection selection = { .from = AT(15), .to = AT(35) };
	struct player player;

	(void)state;
	player_init(&player, UNIT_CYCLES, &selection, &sink);
	for (int i = 0; i < 4; i++) {
		const struct point point = { .kind = FUTURE_KIND, .core = player.core };

		assert_int_equal(player_play(&player, "a( 10"), 0);
		assert_int_equal(events_point(&player.pipeline.events, &point), 0);
	}
	assert_int_equal(sum, 20 + 30);
	player_free(&player);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(by_function),
		cmocka_unit_test(by_depth_and_source),
		cmocka_unit_test(by_time),
		cmocka_unit_test(points_of_an_unknown_kind),
		cmocka_unit_test(by_span),
		cmocka_unit_test(by_task_and_core),
		cmocka_unit_test(calls_without_frames),
		cmocka_unit_test(text_records),
		cmocka_unit_test(windows_add_up_to_the_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
