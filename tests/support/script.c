#include "support/script.h"

#include <ctype.h>
#include <stdio.h>

#include "support/unit.h"

void player_init(struct player *player, enum cost_unit unit, struct selection *selection,
		 const struct event_sink *view)
{
	const struct pipeline_options options = { .selection = selection, .nests_records = true };

	*player = (struct player){ 0 };
	pipeline_init(&player->pipeline, &options, view, &player->diag);
	events_begin_capture(&player->pipeline.events, "script");
	player->pipeline.events.unit = unit;
	assert_int_equal(catalog_program(&player->pipeline.catalog, NULL, NULL, &player->program),
			 0);
	assert_int_equal(stacks_core(&player->pipeline.stacks, 0, &player->core), 0);
}

void player_free(struct player *player)
{
	pipeline_free(&player->pipeline);
}

static struct function *function_named(struct player *player, const char *name)
{
	static char paths[26][16];
	struct function *function;

	assert_int_equal(
		catalog_function_named(&player->pipeline.catalog, player->program, name, &function),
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

	assert_int_equal(catalog_call(&player->pipeline.catalog, &wanted, &call), 0);
	return call;
}

static int play_unknown(struct player *player)
{
	struct function *unknown;
	int err = catalog_function_named(&player->pipeline.catalog, player->program,
					 UNKNOWN_FUNCTION, &unknown);

	return err ? err : stacks_assume(player->core, unknown);
}

static int play_entry(struct player *player, char *word)
{
	const struct stack_frame *top = stacks_top(player->core);
	char *end = word + strcspn(word, "?+("), how = *end;

	*end = '\0';
	if (how == '?' && !word[0])
		return play_unknown(player);
	if (how == '?')
		return stacks_assume(player->core, function_named(player, word));
	return (how == '+' ? stacks_reenter : stacks_enter)(
		player->core,
		call_of(player, top && !frame_is_unknown(top) ? top->function->name : "root",
			word));
}

static int play_record(struct player *player, char *word)
{
	const char *caller = strsep(&word, ">"), *callee = strsep(&word, "*");
	const struct log_text record = { .from_tracer = true };

	return events_count(&player->pipeline.events, call_of(player, caller, callee),
			    word ? strtoul(word, NULL, 10) : 1, word ? NULL : &record);
}

static int play_text(struct player *player, const char *text)
{
	const struct point line = { POINT_TEXT, .text = { .bytes = text, .size = strlen(text) } };
	const struct point ending = { POINT_TEXT, .text = { .bytes = "\r\n", .size = 2 } };
	int err = events_point(&player->pipeline.events, &line);

	return err ? err : events_point(&player->pipeline.events, &ending);
}

static int play_gap(struct player *player)
{
	struct core *core = player->pipeline.events.unit ? player->core : NULL;
	int err = core ? stacks_break(core) : 0;

	return err ? err :
		     events_gap(&player->pipeline.events, core,
				(struct gap){ .cause = GAP_OVERFLOW, .calls_lost = 2 });
}

static int play_crash(struct player *player, const char *unknown_function)
{
	const struct track *track = player->core->current;
	const struct crash_register pc = { "pc", 0x1234 };
	const struct call *stack[16];
	struct crash crash = { "fault", &pc, 1, .stack = stack };

	for (size_t depth = track->frames.count; depth-- && crash.depth < ARRAY_SIZE(stack);)
		if (track->frames.items[depth].call)
			stack[crash.depth++] = track->frames.items[depth].call;
	crash.unknown_function =
		unknown_function ? function_named(player, unknown_function + 1) : NULL;
	return events_point(&player->pipeline.events,
			    &(struct point){ POINT_CRASH, player->core, .crash = crash });
}

static int64_t next_number(char **rest)
{
	return *rest ? strtoll(strsep(rest, ","), NULL, 10) : 0;
}

static const struct kernel_object *object_named(struct player *player, const char *name)
{
	enum object_kind kind = *name == 'q' ? OBJECT_QUEUE :
				*name == 's' ? OBJECT_SEMAPHORE :
					       OBJECT_MUTEX;
	const struct kernel_object *object;

	assert_int_equal(stacks_object(&player->pipeline.stacks, *name, kind, name, &object), 0);
	return object;
}

static int play_kernel_event(struct player *player, char *rest)
{
	static const struct {
		const char *verb;
		enum kernel_event_kind kind;
	} verbs[] = {
		{ "create", KERNEL_TASK_CREATED }, { "ready", KERNEL_TASK_READY },
		{ "delay", KERNEL_TASK_BLOCKED },  { "wait", KERNEL_TASK_BLOCKED },
		{ "give", KERNEL_OBJECT_GIVEN },   { "take", KERNEL_OBJECT_TAKEN },
		{ "fail", KERNEL_OBJECT_FAILED },  { "alloc", KERNEL_ALLOCATED },
		{ "free", KERNEL_FREED },          { "sleep", KERNEL_SLEEP },
		{ "value", KERNEL_VALUE },
	};
	bool by_interrupt = *rest == ':';
	const char *verb = strsep(&rest, "=") + by_interrupt, *name = strsep(&rest, ",");
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(verbs) && strcmp(verbs[i].verb, verb) != 0)
		i++;
	assert_string_equal(verbs[i].verb, verb);

	struct kernel_event event = { .kind = verbs[i].kind,
				      .by_untraced_interrupt = by_interrupt };
	int64_t number = next_number(&rest);

	if (event.kind == KERNEL_TASK_BLOCKED) {
		event.task = player->core->current;
		event.wait = name ? WAIT_TO_TAKE : WAIT_DELAY;
		event.object = name ? object_named(player, name) : NULL;
	} else if (!name) {
		assert_int_equal(event.kind, KERNEL_SLEEP);
	} else if (event.kind == KERNEL_TASK_CREATED || event.kind == KERNEL_TASK_READY) {
		assert_int_equal(stacks_task(player->core, *name, name, &event.task), 0);
		event.priority = number;
	} else if (event.kind == KERNEL_ALLOCATED) {
		event.block = (struct heap_block){ number, next_number(&rest),
						   function_named(player, name) };
	} else if (event.kind == KERNEL_FREED) {
		event.block.address = strtoul(name, NULL, 10);
	} else if (event.kind == KERNEL_VALUE) {
		event.value = (struct named_value){ name, number };
	} else {
		event.object = object_named(player, name);
		event.level = number;
	}
	return stacks_kernel_event(player->core, event);
}

static int end_capture(struct player *player)
{
	int err = stacks_finish(&player->pipeline.stacks);

	if (!err)
		err = nesting_finish(&player->pipeline.nesting);
	filter_next_capture(&player->pipeline.filter);
	return err;
}

static int play_word(struct player *player, char *word)
{
	static const char marks[] = {
		[MARK_INSTANT] = '*', [MARK_BEGIN] = '{', [MARK_END] = '}', 0
	};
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
		return stacks_core(&player->pipeline.stacks, *rest - '0', &player->core);
	if (word[0] == ':')
		return play_kernel_event(player, word + 1);
	if (word[0] == '\'')
		return play_text(player, rest);
	if (strchr(marks, word[0]))
		return events_point(
			&player->pipeline.events,
			&(struct point){ POINT_MARK, core,
					 .mark = { strchr(marks, word[0]) - marks, rest } });
	if (!strcmp(word, "GAP"))
		return play_gap(player);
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

	return err ? err : pipeline_finish(&player->pipeline);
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
