#include "decode/records/ring/crash.h"

#include <stdio.h>

void crash_dump_free(struct crash_dump *dump)
{
	free(dump->calls.items);
	free(dump->tasks.items);
}

void crash_dump_begin(struct crash_dump *dump, const char *reason, uint64_t missing,
		      const struct core *core)
{
	const struct track *task =
		core->interrupted.count ? core->interrupted.items[0] : core->current;

	dump->task = task->key == TASK_MAIN ? NULL : task;
	dump->open = true;
	snprintf(dump->reason, sizeof(dump->reason), "%s", *reason ? reason : "fault");
	dump->missing = missing;
	dump->register_count = dump->calls.count = dump->tasks.count = dump->missing_tasks = 0;
}

void crash_dump_add_register(struct crash_dump *dump, const char *name, uint64_t value)
{
	size_t i = dump->register_count;

	if (!dump->open || i == CRASH_REGISTERS_MAX)
		return;
	snprintf(dump->names[i], sizeof(dump->names[i]), "%s", name);
	dump->registers[i] = (struct crash_register){ dump->names[i], value };
	dump->register_count++;
}

bool crash_dump_add_call(struct crash_dump *dump, uint64_t callee, uint64_t site)
{
	if (!dump->open || dump->calls.count == STACK_DEPTH_MAX)
		return true;
	if (!array_push(&dump->calls, (struct backtrace_entry){ callee, site }))
		return false;
	if (dump->tasks.count)
		dump->tasks.items[dump->tasks.count - 1].depth++;
	return true;
}

bool crash_dump_add_task(struct crash_dump *dump, const struct crash_task *task)
{
	return !dump->open || dump->tasks.count == TRACKS_MAX || array_push(&dump->tasks, *task);
}

/* An inlined function has the same call site as the entry outside it, which is its caller. */
static int resolve_call(const struct crash_dump *dump, size_t index, size_t end,
			struct resolver *resolver, struct catalog *catalog,
			const struct call **call)
{
	const struct backtrace_entry *entry = &dump->calls.items[index], *outer = entry + 1;
	struct call inlined = { 0 };

	if (index + 1 == end || outer->site != entry->site || outer->callee == entry->callee)
		return resolver_call(resolver, entry->callee, entry->site, call);

	int err = resolver_function(resolver, entry->callee, &inlined.callee, NULL);

	if (!err)
		err = resolver_function(resolver, outer->callee, &inlined.caller, NULL);
	return err ? err : catalog_call(catalog, &inlined, call);
}

static int locate_fault(const struct crash_dump *dump, struct resolver *resolver,
			struct crash *crash)
{
	for (size_t i = 0; i < dump->register_count; i++) {
		struct function *function;

		if (strcmp(dump->registers[i].name, "pc") != 0)
			continue;

		int err = resolver_function(resolver, dump->registers[i].value, &function,
					    &crash->at);

		crash->function = err ? NULL : function;
		return err;
	}
	return 0;
}

/*
 * Finds the function of the innermost unknown stack frame in the backtrace. That works only if the
 * backtrace and the ring agree on the depth, which paused or filtered calls prevent.
 */
static const struct function *identify_unknown(const struct crash *crash,
					       const struct replay *replay)
{
	uint32_t depth = replay_unknown_level(replay);

	if (!depth || depth > crash->depth || crash->depth + crash->missing != replay->depth)
		return NULL;
	return crash->stack[crash->depth - depth]->callee;
}

int crash_dump_end(struct crash_dump *dump, const struct replay *replay)
{
	struct resolver *resolver = replay->resolver;
	const struct core *core = replay->core;
	struct events *events = core->stacks->events;

	if (!dump->open)
		return 0;
	dump->open = false;

	const struct call **stack = calloc(dump->calls.count + 1, sizeof(void *));
	struct crash crash = {
		.reason = dump->reason,
		.registers = dump->registers,
		.register_count = dump->register_count,
		.stack = stack,
		.depth = dump->calls.count,
		.missing = dump->missing,
		.task = dump->task,
		.tasks = dump->tasks.items,
		.task_count = dump->tasks.count,
		.missing_tasks = dump->missing_tasks,
	};
	int err = stack ? locate_fault(dump, resolver, &crash) : diag_no_memory(events->diag);

	/* The tasks' backtraces come off the end, which leaves the crash's own. */
	for (size_t i = dump->tasks.count; !err && i--;) {
		struct crash_task *task = &dump->tasks.items[i];
		size_t end = crash.depth;

		crash.depth -= task->depth;
		task->stack = stack + crash.depth;
		for (size_t at = crash.depth; !err && at < end; at++)
			err = resolve_call(dump, at, end, resolver, events->catalog, &stack[at]);
	}
	for (size_t i = 0; !err && i < crash.depth; i++)
		err = resolve_call(dump, i, crash.depth, resolver, events->catalog, &stack[i]);
	if (!err) {
		crash.unknown_function = identify_unknown(&crash, replay);
		err = events_point(events, &(struct point){ POINT_CRASH, core, .crash = crash });
	}
	free(stack);
	return err;
}
