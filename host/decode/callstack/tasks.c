#include "decode/callstack/tasks.h"

long frame_returning_to(const struct tasks *tasks, const struct track *track, uint64_t address)
{
	for (size_t depth = track->frames.count; depth--;)
		if (tasks->frames.items[track->id].items[depth].return_address == address &&
		    tasks->frames.items[track->id].items[depth].role == ROLE_CALLED)
			return (long)depth;
	return -1;
}

void tasks_suspend(struct tasks *tasks, const struct core *core, struct suspension suspension)
{
	size_t i = 0;

	while (i < tasks->count && tasks->all[i].track != core->current)
		i++;
	if (i == TASKS_MAX)
		return;
	if (i == tasks->count)
		tasks->all[tasks->count++] = (struct task){ .track = core->current };
	if (suspension.address)
		tasks->all[i].suspension = suspension;
	else
		tasks->all[i].suspension.transfer = (struct transfer){ 0 };
	tasks->all[i].suspended_at = ++tasks->suspensions;
}

typedef bool task_test(const struct tasks *tasks, const struct task *task, uint64_t address);

static const struct task *longest_waiting(const struct tasks *tasks, const struct core *core,
					  task_test *fits, uint64_t address)
{
	const struct task *best = NULL;

	for (size_t i = 0; i < tasks->count; i++) {
		const struct task *task = &tasks->all[i];

		if (task->track != core->current &&
		    (!best || task->suspended_at < best->suspended_at) &&
		    fits(tasks, task, address))
			best = task;
	}
	return best;
}

static bool was_interrupted_at(const struct tasks *tasks, const struct task *task, uint64_t address)
{
	(void)tasks;
	return task->suspension.address == address;
}

static bool returns_to(const struct tasks *tasks, const struct task *task, uint64_t address)
{
	return frame_returning_to(tasks, task->track, address) >= 0;
}

static bool can_be_reused(const struct tasks *tasks, const struct task *task,
			  uint64_t all_are_taken)
{
	(void)tasks;
	return all_are_taken || !task->track->frames.count;
}

const struct task *tasks_interrupted_at(const struct tasks *tasks, const struct core *core,
					uint64_t address)
{
	return longest_waiting(tasks, core, was_interrupted_at, address);
}

const struct task *tasks_returning_to(const struct tasks *tasks, const struct core *core,
				      uint64_t address)
{
	return longest_waiting(tasks, core, returns_to, address);
}

int tasks_start_new(struct tasks *tasks, struct core *core)
{
	const struct task *unused =
		longest_waiting(tasks, core, can_be_reused, tasks->count == TASKS_MAX);
	uint64_t key =
		unused ? unused->track->key : (uint64_t)core->number * TASKS_MAX + tasks->count;
	int err = stacks_switch_task(core, key, NULL);

	return err ? err : stacks_unwind(core, 0);
}
