/* Says in words what each task was doing at a crash. Texts are cut as message_append() does. */
#pragma once

#include "model/stacks.h"

/* Such as "task log: waits to take mutex bus, held by sensor". */
void crash_task_describe(const struct crash *crash, const struct crash_task *task, char *text,
			 size_t size);

/* False unless `task` is the first of a ring of tasks that each wait for the next one's mutex. */
bool crash_task_describe_deadlock(const struct crash *crash, const struct crash_task *task,
				  char *text, size_t size);
