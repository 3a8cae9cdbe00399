#include "view/tree/tree.h"

#include "support/script.h"
#include "support/unit.h"

struct run {
	struct player player;
	struct tree tree;
	struct event_sink sink;
	char *text;
	size_t size;
};

static void start(struct run *run, enum cost_unit unit, struct tree_options options,
		  struct selection *selection)
{
	run->tree = (struct tree){ .writer = { .file = open_memstream(&run->text, &run->size) },
				   .options = options,
				   .events = &run->player.pipeline.events };
	run->sink = tree_sink(&run->tree);
	player_init(&run->player, unit, selection, &run->sink);
}

static void play(struct run *run, const char *script)
{
	assert_int_equal(player_play(&run->player, script), 0);
}

static void finish(struct run *run)
{
	assert_int_equal(player_finish(&run->player), 0);
	assert_int_equal(tree_finish(&run->tree), 0);
	fclose(run->tree.writer.file);
	tree_free(&run->tree);
	player_free(&run->player);
}

/* Compares what is under the heading, with the columns squeezed and joined by commas. */
static void finish_with(struct run *run, const char *expected)
{
	static const size_t widths[] = { 13, 13, 9 };
	char found[4096], *out = found;

	finish(run);
	for (const char *in = strchr(run->text, '\n') + 1; *in;) {
		for (size_t column = run->player.pipeline.events.unit ? 0 : 2; column < 3;
		     column++) {
			for (size_t i = 0; i < widths[column]; i++, in++)
				if (*in != ' ')
					*out++ = *in;
			*out++ = ',';
		}
		while ((*out++ = *in++) != '\n')
			assert_true(out < found + sizeof(found) - 64);
	}
	*out = '\0';
	assert_string_equal(found, expected);
	free(run->text);
}

static void expect(struct tree_options options, const char *script, const char *expected)
{
	struct run run;

	start(&run, UNIT_CYCLES, options, NULL);
	play(&run, script);
	finish_with(&run, expected);
}

static const struct tree_options usual;

static void repeats_fold(void **state)
{
	(void)state;
	expect(usual, "m( a( b( 1 ) ) a( b( 2 ) b( 4 ) ) a( 8 ) )",
	       "0,15,1,m\n0,7,2,  a\n0,7,3,    b\n7,8,1,  a\n");
	expect(usual, "m( a( 1 ) b( c( 2 ) ) a( 1 ) b( c( 2 ) ) a( 1 ) b( c( 2 ) ) a( 1 ) )",
	       "0,10,1,m\n0,9,,  (3 times)\n0,3,3,    a\n1,6,3,    b\n1,6,3,      c\n9,1,1,  a\n");
	expect(usual, "m( a( 1 ) b( 2 ) a+( 4 ) b+( 8 ) )", "0,15,1,m\n0,5,1,  a\n1,10,1,  b\n");
	expect((struct tree_options){ .unfolded = true }, "a( 1 ) a( 2 )", "0,1,1,a\n1,2,1,a\n");
}

static void recursion_folds(void **state)
{
	(void)state;
	expect(usual, "m( a( 1 a( 1 a( 1 a( 1 a( 1 ) ) ) ) ) )",
	       "0,5,1,m\n0,5,5,  a  [at 5 levels of recursion]\n");
	expect(usual, "a( 1 a( 1 a( 1 ) ) )", "0,3,1,a\n1,2,1,  a\n2,1,1,    a\n");
	expect(usual, "a( x( 1 ) b( a( x( 2 ) b( a( x( 4 ) b( a( x( 8 ) b( 16 ) ) ) ) ) ) ) )",
	       "0,31,4,a  [at 4 levels of recursion]\n0,15,4,  x  [at 4 levels of recursion]\n"
	       "1,30,4,  b  [at 4 levels of recursion]\n");
	/* Calls on the way out fold too, but not those of different functions that return in turn.
	 */
	expect(usual, "a( a( a( a( a( x( 1 ) ) x( 1 ) ) x( 1 ) ) x( 1 ) ) y( 1 ) )",
	       "0,5,5,a  [at 5 levels of recursion]\n0,4,4,          x  [at 4 levels of recursion]\n4,1,1,  y\n");
	expect(usual, "a( b( c( d( x( 1 ) ) x( 1 ) ) x( 1 ) ) x( 1 ) )",
	       "0,4,1,a\n0,3,1,  b\n0,2,1,    c\n0,1,1,      d\n0,1,1,        x\n1,1,1,      x\n2,1,1,    x\n3,1,1,  x\n");
}

static void a_stack_overflow_is_a_screenful(void **state)
{
	static const char *const calls[] = { "a( 1", "b( 1", "c( 1" };

	(void)state;
	for (unsigned int kinds = 1; kinds <= 4; kinds++) {
		struct run run;
		size_t lines = 0;

		start(&run, UNIT_CYCLES, (struct tree_options){ .last = 5 }, NULL);
		/* The last recursion has no period. */
		for (unsigned int depth = 0; depth < 900; depth++)
			play(&run, calls[kinds < 4 ? depth % kinds : __builtin_parity(depth)]);
		play(&run, "CRASH");
		finish(&run);
		for (const char *at = run.text; *at; at++)
			lines += *at == '\n';
		assert_in_range(lines, 3, kinds < 4 ? 22 : 50);
		assert_non_null(
			strstr(run.text, kinds < 4 ? "levels of recursion]" : "(871 more levels)"));
		free(run.text);
	}
}

static void expect_text(enum pattern_kind kind, const char *pattern, const char *expected)
{
	struct selection selection = { 0 };
	struct run run;
	char found[8] = "", *end = found;

	assert_true(
		array_push(&selection.patterns, (struct pattern){ .kind = kind, .text = pattern }));
	start(&run, UNIT_CYCLES, usual, &selection);
	for (const char *const *part =
		     (const char *const[]){ "", "m(", "a(", "b(", ") )", "@other c(", NULL };
	     *part; part++) {
		const struct point text = { POINT_TEXT, NULL, .text = { "?\n", 2 } };
		struct point placed = text;

		play(&run, *part);
		placed.core = run.player.core;
		placed.text.bytes = (char[]){ (char)('0' + (end++ - found)), '\n' };
		assert_int_equal(events_point(&run.player.pipeline.events, &placed), 0);
		assert_int_equal(events_point(&run.player.pipeline.events, &text), 0);
	}
	finish(&run);
	end = found;
	for (const char *at = run.text; (at = strstr(at, "| ")); at++)
		if (at[2] != '?')
			*end++ = at[2];
	assert_string_equal(found, expected);
	/* Text with no known place is kept only by a filter that leaves things out. */
	assert_int_equal(strstr(run.text, "| ?") != NULL, kind == PATTERN_HIDE);
	free(run.text);
	free(selection.patterns.items);
}

static void filters_apply_to_text(void **state)
{
	(void)state;
	expect_text(PATTERN_FUNCTION, "a", "23");
	expect_text(PATTERN_HIDE, "a", "0145");
	expect_text(PATTERN_SOURCE, "a.c", "23");
	expect_text(PATTERN_TASK, "other", "5");
}

static void nothing_folds_across_text_or_a_gap(void **state)
{
	(void)state;
	expect(usual, "a( 1 ) 'hello a( 1 ) *here *here a( 1 GAP b?( 1 )",
	       "0,1,1,a\n,,,| hello\n1,1,1,a\n2,,,* here (2 times)\n2,1,1,a  [no return seen]\n"
	       "3,,,!! gap: trace unit overflow; 2 calls lost\n3,1,,b  [already running]\n");
}

static void interrupts_tasks_and_cores(void **state)
{
	(void)state;
	expect(usual, "m( a( 1 !irq i( 2 ) ! 4 @led l( 8 ) @main b( 16 ) ) ) #1 c( 1 )",
	       "0,21,1,m\n0,21,1,  a\n1,2,1,    i  [interrupt: irq]\n,,,== task led\n7,8,1,l\n"
	       ",,,== task main, in m > a\n15,16,1,    b\n,,,== core 1, task main\n0,1,1,c\n");
}

static void the_last_calls(void **state)
{
	const struct tree_options last = { .last = 2 };

	(void)state;
	expect(last, "m( x( 1 y( 1 ) ) a( b( 1 ) c( 1 ) d( 1 ) ) ) 'bye",
	       ",,,(3 earlier calls)\n0,5,1,m\n2,3,1,  a\n3,1,1,    c\n4,1,1,    d\n,,,| bye\n");
	expect(last, "m( a( 1 ) b( 1 ) c( 2 CRASH GAP m( z( 1 ) )",
	       ",,,(1 earlier call)\n0,4,1,m  [no return seen]\n1,1,1,  b\n"
	       "2,2,1,  c  [no return seen]\n4,,,!! crash: fault\n,,,!!   in c\n"
	       ",,,!!   called by m\n,,,!!   called by root\n,,,!!   pc=0x00001234\n");
}

static void a_call_that_outlasts_a_flush_gets_a_closing_line(void **state)
{
	struct run run;

	(void)state;
	start(&run, UNIT_CYCLES, usual, NULL);
	play(&run, "m( a( 1 )");
	assert_int_equal(tree_flush(&run.tree), 0);
	play(&run, "a( 2 ) )");
	finish_with(&run, "0,...,1,m\n0,1,1,  a\n1,2,1,  a\n,3,,end of m\n");
}

static void memory_is_bounded(void **state)
{
	struct run run;

	(void)state;
	start(&run, UNIT_CYCLES, (struct tree_options){ .last = 1, .unfolded = true }, NULL);
	play(&run, "m(");
	for (int i = 0; i < 300000; i++)
		play(&run, "a( 1 )");
	play(&run, ")");
	assert_true(run.tree.rows.held.capacity == TREE_ROWS_HELD);
	finish_with(&run, ",,,(299999 earlier calls)\n0,300000,1,m\n299999,1,1,  a\n");
}

static void plain_records(void **state)
{
	struct run run;

	(void)state;
	start(&run, UNIT_NONE, usual, NULL);
	play(&run, "s>m m>a m>a m>f f>f f>f");
	finish_with(&run, ",s  [its own call was not logged]\n1,  m\n2,    a\n1,    f\n"
			  "2,      f  [recursive: depth not known]\n");
}

struct sums {
	uint64_t calls[26], total[26];
	bool in_folded_recursion[26];
};

static uint64_t number_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

static struct sums sums_of(const char *script, bool unfolded, struct selection *selection)
{
	struct sums sums = { 0 };
	struct run run;

	start(&run, UNIT_CYCLES, (struct tree_options){ .unfolded = unfolded }, selection);
	run.tree.writer.json = true;
	play(&run, script);
	finish(&run);
	for (char *rest = run.text, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strstr(line, "\"function\": \"");
		size_t letter = name ? name[strlen("\"function\": \"")] - 'a' : 0;

		if (name) {
			sums.in_folded_recursion[letter] |= strstr(line, "\"levels\"") != NULL;
			sums.calls[letter] += number_after(line, "\"calls\": ");
			sums.total[letter] += number_after(line, "\"total\": ");
		}
	}
	free(run.text);
	return sums;
}

static void folding_loses_nothing(void **state)
{
	(void)state;
	for (unsigned int seed = 0; seed < 200; seed++) {
		struct selection part = { .from = { true, false, 9 },
					  .to = { true, false, 20 + seed } };
		struct selection *selection = seed % 2 ? &part : NULL;
		char *script = script_random(seed, 400);
		struct sums folded = sums_of(script, false, selection);
		struct sums unfolded = sums_of(script, true, selection);

		assert_true(selection || unfolded.calls[0]);
		assert_memory_equal(folded.calls, unfolded.calls, sizeof(folded.calls));
		/* A folded recursion's total is its outermost call's, which covers the others. */
		for (size_t i = 0; i < ARRAY_SIZE(folded.total); i++)
			assert_in_range(folded.total[i],
					folded.in_folded_recursion[i] ? 0 : unfolded.total[i],
					unfolded.total[i]);
		free(script);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(repeats_fold),
		cmocka_unit_test(recursion_folds),
		cmocka_unit_test(a_stack_overflow_is_a_screenful),
		cmocka_unit_test(filters_apply_to_text),
		cmocka_unit_test(nothing_folds_across_text_or_a_gap),
		cmocka_unit_test(interrupts_tasks_and_cores),
		cmocka_unit_test(the_last_calls),
		cmocka_unit_test(a_call_that_outlasts_a_flush_gets_a_closing_line),
		cmocka_unit_test(memory_is_bounded),
		cmocka_unit_test(plain_records),
		cmocka_unit_test(folding_loses_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
