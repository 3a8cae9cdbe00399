#include "view/tree/crash_rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "view/tree/crash_tasks.h"

#define REGISTERS_IN_A_ROW 4
/* The most calls in one turn of a recursion that is folded in a backtrace. */
#define CYCLE_MAX 8

static int add_crash_frame(const struct crash_rows *out, enum row_kind kind, const char *how,
			   const struct function *function, struct source_line at)
{
	char text[ROW_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s %s", how, function->name);
	if (at.file)
		message_append(text, sizeof(text), "", " (%s:%u)", basename(at.file), at.line);
	return out->add(out->ctx, (struct tree_row){ .kind = kind, .function = function }, text);
}

/* How many calls, from `first` on, only go round a recursion again that the calls before showed. */
static size_t repeated_calls(const struct crash *crash, size_t first)
{
	for (size_t period = 1; period <= MIN(first, CYCLE_MAX); period++) {
		size_t end = first;

		while (end < crash->depth && crash->stack[end] == crash->stack[end - period])
			end++;
		if (end - first >= 3 * period)
			return (end - first) / period * period;
	}
	return 0;
}

static int add_repeated_calls(const struct crash_rows *out, enum row_kind kind, size_t count)
{
	char text[ROW_TEXT_SIZE];

	snprintf(text, sizeof(text), "(%zu more calls of that recursion)", count);
	return out->add(out->ctx, (struct tree_row){ .kind = kind }, text);
}

static int add_crash_stack(const struct crash_rows *out, enum row_kind kind,
			   const struct crash *crash)
{
	const struct function *last = crash->function;
	int err = last ? add_crash_frame(out, kind, "in", last, crash->at) : 0;

	if (!err && crash->missing) {
		char text[ROW_TEXT_SIZE];

		snprintf(text, sizeof(text), "(%zu call%s not recorded)", crash->missing,
			 plural(crash->missing));
		err = out->add(out->ctx, (struct tree_row){ .kind = kind }, text);
	}
	for (size_t i = 0; !err && i < crash->depth; i++) {
		const struct call *call = crash->stack[i];
		size_t repeated = out->unfolded ? 0 : repeated_calls(crash, i);

		if (repeated) {
			err = add_repeated_calls(out, kind, repeated);
			i += repeated - 1;
			continue;
		}
		if (call->callee != last)
			err = add_crash_frame(out, kind, last ? "under" : "in", call->callee,
					      (struct source_line){ 0 });
		if (!err)
			err = add_crash_frame(out, kind, "called by", call->caller, call->at);
		last = call->caller;
	}
	return err;
}

static int add_crash_registers(const struct crash_rows *out, const struct crash *crash)
{
	int err = 0;

	for (size_t first = 0; !err && first < crash->register_count; first += REGISTERS_IN_A_ROW) {
		char text[ROW_TEXT_SIZE] = "";

		for (size_t i = first; i < MIN(first + REGISTERS_IN_A_ROW, crash->register_count);
		     i++)
			message_append(text, sizeof(text), "  ", "%s=0x%08" PRIx64,
				       crash->registers[i].name, crash->registers[i].value);
		err = out->add(out->ctx, (struct tree_row){ .kind = ROW_CRASH_REGISTERS }, text);
	}
	return err;
}

/* Whether the kernel is instrumented, so that the backtrace has the call of it already. */
static bool has_call_of_kernel(const struct crash_task *task)
{
	for (size_t i = 0; i < task->depth && task->stack[i]->callee != task->function; i++)
		if (task->stack[i]->caller == task->function &&
		    task->stack[i]->at.line == task->at.line)
			return true;
	return false;
}

static int add_crash_task(const struct crash_rows *out, const struct crash *crash,
			  const struct crash_task *task)
{
	const struct crash backtrace = { .function =
						 has_call_of_kernel(task) ? NULL : task->function,
					 .at = task->at,
					 .stack = task->stack,
					 .depth = task->depth,
					 .missing = task->missing };
	char text[ROW_TEXT_SIZE];

	crash_task_describe(crash, task, text, sizeof(text));

	int err = out->add(out->ctx, (struct tree_row){ .kind = ROW_CRASH_TASK }, text);

	if (!err)
		err = add_crash_stack(out, ROW_CRASH_TASK_FRAME, &backtrace);
	if (err || !task->missing_outer)
		return err;
	snprintf(text, sizeof(text), "(%zu outer call%s did not fit in the ring)",
		 task->missing_outer, plural(task->missing_outer));
	return out->add(out->ctx, (struct tree_row){ .kind = ROW_CRASH_TASK_FRAME }, text);
}

static int add_crash_tasks(const struct crash_rows *out, const struct crash *crash)
{
	char text[ROW_TEXT_SIZE];
	int err = 0;

	if (crash->task) {
		snprintf(text, sizeof(text), "the crash was in task %s", crash->task->name);
		err = out->add(out->ctx, (struct tree_row){ .kind = ROW_CRASH_TASK }, text);
	}
	for (size_t i = 0; !err && i < crash->task_count; i++)
		if (crash->tasks[i].track != crash->task ||
		    crash->tasks[i].state == CRASH_TASK_BLOCKED)
			err = add_crash_task(out, crash, &crash->tasks[i]);
	if (!err && crash->missing_tasks) {
		snprintf(text, sizeof(text), "(%zu more task%s did not fit in the ring)",
			 crash->missing_tasks, plural(crash->missing_tasks));
		err = out->add(out->ctx, (struct tree_row){ .kind = ROW_CRASH_TASK }, text);
	}
	for (size_t i = 0; !err && i < crash->task_count; i++)
		if (crash_task_describe_deadlock(crash, &crash->tasks[i], text, sizeof(text)))
			err = out->add(out->ctx, (struct tree_row){ .kind = ROW_DEADLOCK }, text);
	return err;
}

int crash_rows_add(const struct crash_rows *out, const struct crash *crash)
{
	int err = add_crash_stack(out, ROW_CRASH_FRAME, crash);

	if (!err)
		err = add_crash_registers(out, crash);
	return err ? err : add_crash_tasks(out, crash);
}
