#include "analysis/schedule/schedule.h"

static struct object_totals *find_totals(struct objects *objects,
					 const struct kernel_object *object)
{
	if (!array_reserve(&objects->by_id, (size_t)object->id + 1))
		return NULL;
	objects->by_id.count = MAX(objects->by_id.count, (size_t)object->id + 1);
	objects->by_id.items[object->id].object = object;
	return &objects->by_id.items[object->id];
}

int objects_event(struct objects *objects, const struct runner *actor,
		  const struct kernel_event *event)
{
	struct object_totals *totals = find_totals(objects, event->object);

	if (!totals)
		return ERR_MEMORY;
	if (event->kind == KERNEL_OBJECT_FAILED) {
		totals->failures++;
		return 0;
	}

	bool is_taken = event->kind == KERNEL_OBJECT_TAKEN;

	totals->takes += is_taken;
	totals->gives += !is_taken;
	totals->high_water = MAX(totals->high_water, event->level + is_taken);
	totals->is_signal |= event->by_untraced_interrupt ||
			     (!is_taken && totals->taker && totals->taker != actor);
	totals->taker = is_taken && !event->by_untraced_interrupt ? actor : NULL;
	return 0;
}

/* Firmware also uses semaphores as locks, and those invert priorities worst: they lend none. */
static bool can_be_held(const struct object_totals *totals)
{
	return totals->object->kind == OBJECT_MUTEX ||
	       (totals->object->kind == OBJECT_SEMAPHORE && !totals->is_signal);
}

int objects_begin_wait(struct objects *objects, struct runner *task)
{
	struct object_totals *totals = find_totals(objects, task->object);

	if (!totals)
		return ERR_MEMORY;

	bool is_mutex = task->object->kind == OBJECT_MUTEX;

	totals->waits++;
	task->holder =
		can_be_held(totals) && (is_mutex || totals->taker != task) ? totals->taker : NULL;
	task->waits_for_lock = is_mutex || task->holder;
	return 0;
}

static bool is_less_urgent(const struct runner *task, const struct runner *than)
{
	return task->has_priority && than->has_priority && task->priority < than->priority;
}

static uint64_t time_of_middle_tasks(const struct runner *waiter)
{
	const struct schedule *schedule = waiter->core->schedule;
	uint64_t time = 0;

	for (size_t i = 0; i < schedule->runners.count; i++) {
		const struct runner *task = schedule->runners.items[i];

		if (is_less_urgent(waiter->holder, task) && is_less_urgent(task, waiter))
			time += stopwatch_share(&waiter->wait, task);
	}
	return time;
}

static struct inversion *find_inversion(struct objects *objects, const struct runner *waiter)
{
	const struct inversion wanted = { .waiter = waiter,
					  .holder = waiter->holder,
					  .object = waiter->object };

	for (size_t i = 0; i < objects->inversions.count; i++) {
		struct inversion *known = &objects->inversions.items[i];

		if (known->waiter == waiter && known->holder == wanted.holder &&
		    known->object == wanted.object)
			return known;
	}
	if (!array_push(&objects->inversions, wanted))
		return NULL;
	return &objects->inversions.items[objects->inversions.count - 1];
}

int objects_end_wait(struct objects *objects, const struct runner *task, bool is_cut)
{
	struct object_totals *totals = &objects->by_id.items[task->object->id];
	const struct runner *holder = can_be_held(totals) ? task->holder : NULL;
	struct episode wait = stopwatch_episode(&task->wait);

	wait.is_cut = is_cut;
	totals->wait_time += wait.duration;
	if (!totals->longest_waiter || wait.duration > totals->longest_wait.duration) {
		totals->longest_wait = wait;
		totals->longest_waiter = task;
		totals->longest_holder = holder;
	}
	if (!holder || !is_less_urgent(holder, task))
		return 0;

	struct inversion *inversion = find_inversion(objects, task);

	if (!inversion)
		return ERR_MEMORY;
	if (!inversion->count++ || wait.duration > inversion->worst.duration) {
		inversion->worst = wait;
		inversion->time_of_middle_tasks = time_of_middle_tasks(task);
	}
	return 0;
}

void objects_cut(struct objects *objects, const struct schedule_core *core)
{
	for (size_t i = 0; i < objects->by_id.count; i++) {
		struct object_totals *totals = &objects->by_id.items[i];

		if (totals->taker && totals->taker->core == core)
			totals->taker = NULL;
	}
}

void objects_free(struct objects *objects)
{
	free(objects->by_id.items);
	free(objects->inversions.items);
}
