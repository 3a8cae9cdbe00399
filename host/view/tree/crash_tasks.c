#include "view/tree/crash_tasks.h"

static void append_object(char *text, size_t size, const struct kernel_object *object)
{
	if (object->is_named && object->kind != OBJECT_NOTIFICATION)
		message_append(text, size, " ", "%s", object_kind_name(object->kind));
	message_append(text, size, " ", "%s", object->name);
}

static void append_wait(char *text, size_t size, const struct crash_task *task)
{
	static const char *const verbs[] = {
		[WAIT_DELAY] = "waits for time to pass",
		[WAIT_SUSPENDED] = "suspended",
		[WAIT_TO_TAKE] = "waits for",
		[WAIT_TO_GIVE] = "waits for room in",
	};

	message_append(text, size, " ", "%s", verbs[task->wait]);
	if (task->object)
		append_object(text, size, task->object);
	else if (task->wait == WAIT_TO_TAKE || task->wait == WAIT_TO_GIVE)
		message_append(text, size, " ", "an unknown object");
	if (task->holder)
		message_append(text, size, ", ", "held by %s", task->holder->name);
}

void crash_task_describe(const struct crash *crash, const struct crash_task *task, char *text,
			 size_t size)
{
	*text = '\0';
	message_append(text, size, "", "task %s:", task->track->name);
	if (task->state == CRASH_TASK_BLOCKED)
		append_wait(text, size, task);
	else if (task->track == crash->task)
		message_append(text, size, " ", "running");
	else
		message_append(text, size, " ",
			       task->state == CRASH_TASK_READY ? "ready" : "state not recorded");
}

static const struct crash_task *holder_of(const struct crash *crash, const struct crash_task *task)
{
	for (size_t i = 0; task->holder && i < crash->task_count; i++)
		if (crash->tasks[i].track == task->holder)
			return &crash->tasks[i];
	return NULL;
}

bool crash_task_describe_deadlock(const struct crash *crash, const struct crash_task *task,
				  char *text, size_t size)
{
	const struct crash_task *next = holder_of(crash, task);

	for (size_t steps = 0; next && next > task && steps < crash->task_count; steps++)
		next = holder_of(crash, next);
	if (!next || next != task)
		return false;
	*text = '\0';
	message_append(text, size, "", "deadlock: %s", task->track->name);
	do {
		if (next != task)
			message_append(text, size, ", ", "which");
		append_wait(text, size, next);
		next = holder_of(crash, next);
	} while (next && next != task);
	return true;
}
