#include "support/script.h"

#include <ctype.h>
#include <stdio.h>

#include "support/unit.h"
#include "model/unknown.h"

void player_init(struct player *player, enum cost_unit unit, struct selection *selection,
		 const struct event_sink *view)
{
	*player = (struct player){
		.catalog = { .diag = &player->diag },
		.events = { &player->nesting_sink, &player->catalog, &player->diag, "script",
			    unit },
		.stacks = { .events = &player->events },
		.filters = selection,
	};
	if (selection) {
		filter_init(&player->filter, selection, &player->events, view);
		player->filter_sink = filter_sink(&player->filter);
	}
	nesting_init(&player->nesting, selection ? &player->filter_sink : view, &player->diag);
	player->nesting_sink = nesting_sink(&player->nesting);
	assert_int_equal(catalog_program(&player->catalog, NULL, NULL, &player->program), 0);
	assert_int_equal(stacks_core(&player->stacks, 0, &player->core), 0);
}

void player_free(struct player *player)
{
	nesting_free(&player->nesting);
	filter_free(&player->filter);
	stacks_free(&player->stacks);
	events_free(&player->events);
	catalog_free(&player->catalog);
}

static struct function *function_named(struct player *player, const char *name)
{
	static char paths[26][16];
	struct function *function;

	assert_int_equal(catalog_function_named(&player->catalog, player->program, name, &function),
			 0);
	snprintf(paths[name[0] - 'a'], sizeof(paths[0]), "/src/%c/%c.c", name[0], name[0]);
	function->declared.file = paths[name[0] - 'a'];
	return function;
}

static const struct call *call_of(struct player *player, const char *caller, const char *callee)
{
	const struct call wanted = { .caller = function_named(player, caller),
				     .callee = function_named(player, callee) };
	const struct call *call;

	assert_int_equal(catalog_call(&player->catalog, &wanted, &call), 0);
	return call;
}

static int play_unknown(struct player *player)
{
	struct function *unknown;
	int err = catalog_function_named(&player->catalog, player->program, UNKNOWN_FUNCTION,
					 &unknown);

	return err ? err : stacks_assume(player->core, unknown, 0);
}

static int play_entry(struct player *player, char *word)
{
	const struct stack_frame *top = stacks_top(player->core);
	char *end = word + strcspn(word, "?+("), how = *end;

	*end = '\0';
	if (how == '?' && !word[0])
		return play_unknown(player);
	if (how == '?')
		return stacks_assume(player->core, function_named(player, word), 0);
	return (how == '+' ? stacks_reenter : stacks_enter)(
		player->core,
		call_of(player, top && !frame_is_unknown(top) ? top->function->name : "root", word),
		0);
}

static int play_record(struct player *player, char *word)
{
	const char *caller = strsep(&word, ">"), *callee = strsep(&word, "*");
	const struct console_item record = { .kind = CONSOLE_CALL };

	return events_count(&player->events, call_of(player, caller, callee),
			    word ? strtoul(word, NULL, 10) : 1, word ? NULL : &record);
}

static int play_text(struct player *player, const char *text)
{
	struct console_item item = { .kind = CONSOLE_TEXT, .bytes = text, .size = strlen(text) };
	int err = SINK_CALL(player->events.sink, text, &item);

	item.bytes = "\r\n";
	item.size = 2;
	return err ? err : SINK_CALL(player->events.sink, text, &item);
}

static int play_crash(struct player *player, const char *unknown_is)
{
	const struct track *track = player->core->current;
	const struct crash_register pc = { "pc", 0x1234 };
	const struct call *stack[16];
	struct crash crash = { "fault", &pc, 1, .stack = stack, .core = player->core };

	for (size_t depth = track->frames.count; depth-- && crash.depth < ARRAY_SIZE(stack);)
		if (track->frames.items[depth].call)
			stack[crash.depth++] = track->frames.items[depth].call;
	crash.unknown_is = unknown_is ? function_named(player, unknown_is + 1) : NULL;
	return SINK_CALL(player->events.sink, crash, &crash);
}

static int end_capture(struct player *player)
{
	int err = stacks_finish(&player->stacks);

	if (!err)
		err = nesting_finish(&player->nesting);
	filter_next_capture(&player->filter);
	return err;
}

static int play_word(struct player *player, char *word)
{
	static const char marks[] = { [MARK_POINT] = '*', [MARK_BEGIN] = '{', [MARK_END] = '}', 0 };
	const struct gap gap = { .cause = "overflow", .lost = 2, .lost_what = "event" };
	struct core *core = player->core;
	const char *rest = word + 1;

	if (isdigit((unsigned char)word[0]))
		return stacks_spend(core, strtoul(word, NULL, 10)), 0;
	if (word[0] == '~')
		return stacks_skip(core, strtoul(rest, NULL, 10)), 0;
	if (word[0] == ')')
		return stacks_leave(core);
	if (word[0] == '!')
		return *rest ? stacks_interrupt(core, *rest, rest) : stacks_resume(core);
	if (word[0] == '@')
		return stacks_switch_task(core, strcmp(rest, "main") != 0 ? *rest : TASK_MAIN,
					  rest);
	if (word[0] == '#')
		return stacks_core(&player->stacks, *rest - '0', &player->core);
	if (word[0] == '\'')
		return play_text(player, rest);
	if (strchr(marks, word[0]))
		return SINK_CALL(player->events.sink, mark,
				 &(struct mark){ strchr(marks, word[0]) - marks, rest, core });
	if (!strcmp(word, "GAP"))
		return player->events.unit ? stacks_gap(core, gap) :
					     events_gap(&player->events, &gap);
	if (!strncmp(word, "CRASH", strlen("CRASH")))
		return play_crash(player, strchr(word, '='));
	if (!strcmp(word, "NEXT"))
		return end_capture(player);
	return strchr(word, '>') ? play_record(player, word) : play_entry(player, word);
}

int player_play(struct player *player, const char *script)
{
	char *copy = strdup(script), *rest = copy, *word;
	int err = 0;

	while (!err && (word = strsep(&rest, " ")))
		err = *word ? play_word(player, word) : 0;
	free(copy);
	return err;
}

int player_finish(struct player *player)
{
	int err = end_capture(player);

	return !err && player->filters ? filter_finish(&player->filter) : err;
}

char *script_random(unsigned int seed, unsigned int words)
{
	static const char *const usual[] = { "a( 1",   "b( 2",    "c( 3",         "a( 5 )",
					     "b( 1 )", "d+( 1 )", ") 1",          ")",
					     ") 2",    ") 7",     "a( 1 ) b( 1 )" };
	static const char *const rare[] = { "!irq i( 2", "!tick t( 1", "!",       "!",
					    "!",         "! 2",        "*mark",   "'text",
					    "e?(",       "GAP",        "#0",      "#1 @main",
					    "#0 @one",   "#0 @two",    "#0 @main" };
	char *script;
	size_t size;
	FILE *file = open_memstream(&script, &size);

	for (unsigned int i = 0; i < words; i++)
		fprintf(file, "%s ",
			rand_r(&seed) % 8 ? usual[rand_r(&seed) % ARRAY_SIZE(usual)] :
					    rare[rand_r(&seed) % ARRAY_SIZE(rare)]);
	fclose(file);
	return script;
}
