#include "view/flame/flame.h"

#include "support/script.h"
#include "support/unit.h"

static struct player player;
static struct stack_tree tree;

static void start(enum cost_unit unit)
{
	static struct event_sink sink;

	tree = (struct stack_tree){ .events = &player.pipeline.events };
	sink = stack_tree_sink(&tree);
	player_init(&player, unit, NULL, &sink);
}

static void finish(void)
{
	assert_int_equal(player_finish(&player), 0);
	assert_int_equal(stack_tree_finish(&tree), 0);
}

static void release(void)
{
	stack_tree_free(&tree);
	player_free(&player);
}

static void expect(enum cost_unit unit, const char *script, const char *expected)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	start(unit);
	assert_int_equal(player_play(&player, script), 0);
	finish();
	assert_int_equal(flame_write_folded(file, &tree), 0);
	fclose(file);
	assert_string_equal(text, expected);
	free(text);
	release();
}

static void stacks_add_up(void **state)
{
	(void)state;
	expect(UNIT_CYCLES, "m( 1 z( 2 a( 4 ) ) a( 8 ) z+( 16 ) ) NEXT m( 32 )",
	       "m 33\nm;z 18\nm;z;a 4\nm;a 8\n");
	expect(UNIT_CYCLES, "m( a( 1 GAP a?( 2 )", "m;a 1\na 2\n");
	expect(UNIT_NONE, "s>m m>a m>a q>b a>c", "s;m 1\ns;m;a 2\ns;m;a;c 1\nq;b 1\n");
}

static void tasks_and_interrupts_stand_apart(void **state)
{
	(void)state;
	expect(UNIT_CYCLES, "!irq i( 2 ) ! m( 1 #1 m( 4 !irq i( 8 ) !",
	       "m 5\n[interrupt irq];i 10\n");
	expect(UNIT_CYCLES, "m( 1 @l a( 2 @main 4 @led 8 )", "[task main];m 5\n[task led];a 10\n");
	expect(UNIT_CYCLES, "m( 1 @led a( 2 @main @l 8 )", "[task main];m 1\n[task l];a 10\n");
}

static void a_crash_names_only_the_unknown_call_that_is_open(void **state)
{
	(void)state;
	expect(UNIT_CYCLES, "?( 1 a( 2 ) ) ?( 4 a( 8 b( 16 CRASH=s GAP ?( 32 )",
	       "(unknown) 33\n(unknown);a 2\ns 4\ns;a 8\ns;a;b 16\n");
	expect(UNIT_CYCLES, "m( ?( a( ?( 1 ) ) ) ?( 2 CRASH=a",
	       "m;(unknown);a;(unknown) 1\nm;a 2\n");
}

static void deep_stacks_keep_their_cost(void **state)
{
	(void)state;
	start(UNIT_CYCLES);
	for (int i = 0; i < 3 * STACK_LEVELS_MAX; i++)
		assert_int_equal(player_play(&player, "f( 1"), 0);
	finish();
	assert_true(tree.cut_short);
	assert_int_equal(tree.root.weight, 3 * STACK_LEVELS_MAX);
	release();
}

/* Recurses `depth` deep. */
static void branch_out(int depth)
{
	for (int i = 0; depth && i < 2; i++) {
		assert_int_equal(player_play(&player, i ? "a( 1" : "b( 1"), 0);
		branch_out(depth - 1);
		assert_int_equal(player_play(&player, ")"), 0);
	}
}

static void memory_is_bounded(void **state)
{
	(void)state;
	start(UNIT_CYCLES);
	branch_out(17);
	finish();
	assert_int_equal(HASH_COUNT(tree.index), STACK_NODES_MAX);
	assert_int_equal(tree.root.weight, (1 << 18) - 2);
	release();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stacks_add_up),
		cmocka_unit_test(tasks_and_interrupts_stand_apart),
		cmocka_unit_test(a_crash_names_only_the_unknown_call_that_is_open),
		cmocka_unit_test(deep_stacks_keep_their_cost),
		cmocka_unit_test(memory_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
