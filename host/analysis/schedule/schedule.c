#include "analysis/schedule/schedule.h"

#include <stdio.h>

static struct runner *new_runner(struct schedule_core *core, const struct track *track)
{
	struct runner *runner = array_push_new(&core->schedule->runners);

	if (runner)
		*runner = (struct runner){ .index = core->schedule->runners.count - 1,
					   .track = track,
					   .core = core };
	return runner;
}

/* These two return NULL if memory ran out. */
static struct schedule_core *find_core(struct schedule *schedule, const struct core *original)
{
	for (size_t i = 0; i < schedule->cores.count; i++)
		if (schedule->cores.items[i]->core == original)
			return schedule->cores.items[i];

	struct schedule_core *core = array_push_new(&schedule->cores);

	if (!core)
		return NULL;
	*core = (struct schedule_core){ .schedule = schedule, .core = original };
	core->sleep = new_runner(core, NULL);
	return core->sleep ? core : NULL;
}

static struct runner *find_runner(struct schedule_core *core, const struct track *track)
{
	if (!array_reserve(&core->schedule->by_track_id, (size_t)track->id + 1))
		return NULL;

	struct runner **known = &core->schedule->by_track_id.items[track->id];

	return *known ? *known : (*known = new_runner(core, track));
}

static void charge(struct schedule_core *core, struct runner *runner, uint64_t time, uint64_t self)
{
	runner->time += time;
	runner->self += self;
	runner->run += time;
	runner->longest_run = MAX(runner->longest_run, runner->run);
	core->time += time;
	core->tracer += time - MIN(self, time);
}

static uint64_t take_spent(struct runner *runner)
{
	uint64_t spent = runner->track->spent - runner->spent_seen;

	runner->spent_seen += spent;
	return spent;
}

/* Of the time since a cut, only what was charged to a track is known to have been traced. */
static int charge_since_cut(struct schedule_core *core)
{
	const struct stacks *stacks = core->core->stacks;

	for (size_t i = 0; i < stacks->tracks.count; i++) {
		const struct track *track = stacks->tracks.items[i];

		if (track->core != core->core || !track->spent)
			continue;

		struct runner *runner = find_runner(core, track);

		if (!runner)
			return ERR_MEMORY;

		uint64_t spent = take_spent(runner);

		charge(core, runner, spent, spent);
		core->is_traced |= spent && track->kind == TRACK_TASK;
	}
	return 0;
}

static bool is_asleep(const struct schedule_core *core)
{
	return core->sleep->state == TASK_STATE_RUNNING;
}

static int pass_time(struct schedule_core *core)
{
	uint64_t elapsed = core->core->now - MIN(core->now, core->core->now);

	core->now += elapsed;
	if (!core->is_traced)
		return charge_since_cut(core);

	const struct schedule *schedule = core->schedule;
	struct runner *runner = is_asleep(core) ? core->sleep : core->running;

	charge(core, runner, elapsed, take_spent(core->running));
	if (schedule->run_observer && elapsed)
		schedule->run_observer(schedule->observer_ctx, core, runner, core->now - elapsed);
	return 0;
}

static int set_state(struct runner *task, enum task_state state)
{
	const struct schedule *schedule = task->core->schedule;
	int err = schedule->observer ? schedule->observer(schedule->observer_ctx, task, state) : 0;

	task->state = state;
	task->since = task->core->now;
	return err;
}

static int end_wait(struct runner *task, bool is_cut)
{
	bool waits_for_object = task->state == TASK_STATE_BLOCKED && task->object;
	int err = waits_for_object ?
			  objects_end_wait(&task->core->schedule->objects, task, is_cut) :
			  0;

	task->wait.core = NULL;
	return err;
}

/* A task that waits for a lock, or for room in a queue, is held up in the middle of its work. */
static bool waits_for_work(const struct runner *task)
{
	return !task->waits_for_lock && task->wait_kind != WAIT_TO_GIVE;
}

static int wake(struct runner *task)
{
	int err = end_wait(task, false);

	if (!err && waits_for_work(task))
		err = timing_activate(&task->timing, &task->activation, task->core);
	return err ? err : stopwatch_start(&task->wait, task->core);
}

static int start_running(struct runner *task)
{
	int err;

	if (task->state == TASK_STATE_BLOCKED) {
		/* Its wake-up was not recorded, so the next period has no known start. */
		task->timing.in_a_row = 0;
		err = end_wait(task, false);
	} else {
		err = stopwatch_stop(&task->wait, &task->timing.latency);
	}
	return err ? err : set_state(task, TASK_STATE_RUNNING);
}

static int make_ready(struct runner *task)
{
	if (task->state == TASK_STATE_READY || task->state == TASK_STATE_RUNNING)
		return 0;

	/* From an unknown state, this may be a wake-up in the middle of an activation, or none. */
	int err = task->state == TASK_STATE_BLOCKED ? wake(task) : 0;

	if (!err)
		err = set_state(task, TASK_STATE_READY);
	return err || task->core->task != task ? err : start_running(task);
}

static int block(struct runner *task, const struct kernel_event *event)
{
	int err = end_wait(task, false);

	if (!err)
		err = set_state(task, TASK_STATE_BLOCKED);
	task->wait_kind = event->wait;
	task->object = event->object;
	task->holder = NULL;
	task->waits_for_lock = false;
	if (!err && task->object)
		err = objects_begin_wait(&task->core->schedule->objects, task);
	if (!err && waits_for_work(task))
		err = stopwatch_stop(&task->activation, &task->timing.response);
	return err ? err : stopwatch_start(&task->wait, task->core);
}

static int forget_state(struct runner *runner)
{
	int err = end_wait(runner, true);

	timing_abandon(&runner->timing, &runner->activation);
	runner->timing.in_a_row = runner->run = 0;
	return err ? err : set_state(runner, TASK_STATE_UNKNOWN);
}

static void start_run(struct runner *runner, bool is_switch)
{
	runner->switches += is_switch;
	runner->run = 0;
}

/* A task that is chosen inside an interrupt starts to run only when the interrupt has ended. */
static int follow_task(struct schedule_core *core, bool is_switch)
{
	const struct core *original = core->core;
	const struct track *track =
		original->interrupted.count ? original->interrupted.items[0] : original->current;
	struct runner *old = core->task;
	int err = 0;

	if (old && old->track == track)
		return 0;
	if (old && old->state == TASK_STATE_RUNNING && old->core == core)
		err = set_state(old, old->has_states ? TASK_STATE_READY : TASK_STATE_UNKNOWN);
	core->task = original->interrupted.count ? NULL : core->running;
	if (err || !core->task)
		return err;
	core->task->core = core;
	start_run(core->task, is_switch);
	return start_running(core->task);
}

static int follow_interrupts(struct schedule_core *core, bool is_switch)
{
	const struct core *original = core->core;
	int err = 0;

	while (!err && core->interrupts.count > original->interrupted.count) {
		struct runner *ended = core->interrupts.items[--core->interrupts.count];

		err = stopwatch_stop(&ended->activation, &ended->timing.response);
	}
	while (!err && core->interrupts.count < original->interrupted.count) {
		size_t level = core->interrupts.count + 1;
		bool is_innermost = level == original->interrupted.count;
		struct runner *begun =
			is_innermost ? core->running :
				       find_runner(core, original->interrupted.items[level]);

		if (!begun || !array_push(&core->interrupts, begun))
			return ERR_MEMORY;
		start_run(begun, is_switch && is_innermost);
		if (is_switch && is_innermost)
			err = timing_activate(&begun->timing, &begun->activation, core);
	}
	return err;
}

/* Brings a core up to the time of an event. `is_switch` if its track has changed just now. */
static int catch_up(struct schedule_core *core, bool is_switch)
{
	int err = pass_time(core);

	core->running = find_runner(core, core->core->current);
	if (err || !core->running)
		return err ? err : ERR_MEMORY;
	/* Straight after a cut, a switch may only be the decoder's catching up with what it missed.
	 */
	is_switch &= core->is_traced;
	core->is_traced = true;
	if (is_switch && is_asleep(core))
		err = set_state(core->sleep, TASK_STATE_UNKNOWN);
	if (!err)
		err = follow_interrupts(core, is_switch);
	return err ? err : follow_task(core, is_switch);
}

static int on_switched(void *ctx, const struct core *original)
{
	struct schedule_core *core = find_core(ctx, original);

	if (!core)
		return ERR_MEMORY;
	/* A break leaves the interrupts and the task, which is nothing that the core did. */
	if (!core->is_traced && core->cuts && original->now == core->now)
		return 0;
	return catch_up(core, true);
}

static int on_broken(void *ctx, const struct core *original)
{
	struct schedule *schedule = ctx;
	struct schedule_core *core = find_core(schedule, original);
	int err = core ? pass_time(core) : ERR_MEMORY;

	if (err)
		return err;
	for (size_t i = 0; !err && core->is_traced && i < schedule->runners.count; i++)
		if (schedule->runners.items[i]->core == core)
			err = forget_state(schedule->runners.items[i]);
	spans_cut(&schedule->spans, core);
	objects_cut(&schedule->objects, core);
	core->cuts++;
	core->is_traced = false;
	core->task = NULL;
	core->interrupts.count = 0;
	return err;
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct schedule_core *core = find_core(ctx, frame->track->core);
	int err = !core ? ERR_MEMORY : core->is_traced ? 0 : catch_up(core, false);
	struct runner *runner = err ? NULL : find_runner(core, frame->track);

	if (!runner)
		return err ? err : ERR_MEMORY;
	runner->calls += frame->calls;
	runner->deepest_stack = MAX(runner->deepest_stack, frame->depth + 1);
	return 0;
}

static int take_task_event(struct schedule_core *core, const struct kernel_event *event)
{
	struct runner *task = find_runner(core, event->task);

	if (!task)
		return ERR_MEMORY;
	switch (event->kind) {
	case KERNEL_TASK_CREATED:
	case KERNEL_TASK_PRIORITY:
		task->has_priority = true;
		task->priority = event->priority;
		return 0;
	case KERNEL_TASK_DELETED:
		/* A task that deletes itself has finished its work. */
		if (task == core->task && stopwatch_stop(&task->activation, &task->timing.response))
			return ERR_MEMORY;
		return forget_state(task);
	case KERNEL_TASK_READY:
	case KERNEL_TASK_BLOCKED:
		task->has_states = core->schedule->has_task_states = true;
		return event->kind == KERNEL_TASK_READY ? make_ready(task) : block(task, event);
	default:
		return 0;
	}
}

static int take_kernel_event(struct schedule_core *core, const struct kernel_event *event)
{
	struct schedule *schedule = core->schedule;

	switch (event->kind) {
	case KERNEL_OBJECT_GIVEN:
	case KERNEL_OBJECT_TAKEN:
	case KERNEL_OBJECT_FAILED:
		return objects_event(&schedule->objects, core->running, event);
	case KERNEL_ALLOCATED:
	case KERNEL_FREED:
		return heap_event(&schedule->heap, schedule->events, event);
	case KERNEL_SLEEP:
		start_run(core->sleep, true);
		return set_state(core->sleep, TASK_STATE_RUNNING);
	case KERNEL_WAKE:
		return set_state(core->sleep, TASK_STATE_UNKNOWN);
	default:
		return event->task ? take_task_event(core, event) : 0;
	}
}

static int on_point(void *ctx, const struct point *point)
{
	struct schedule *schedule = ctx;

	if (!point->core)
		return 0;
	if (point->kind == POINT_GAP && gap_cause_loses_data(point->gap.cause)) {
		heap_gap(&schedule->heap);
		return on_broken(schedule, point->core);
	}
	if (point->kind != POINT_KERNEL && point->kind != POINT_MARK &&
	    point->kind != POINT_UNTRACED)
		return 0;

	struct schedule_core *core = find_core(schedule, point->core);
	int err = core ? catch_up(core, false) : ERR_MEMORY;

	if (err || point->kind == POINT_UNTRACED)
		return err;
	return point->kind == POINT_MARK ? spans_mark(&schedule->spans, core, &point->mark) :
					   take_kernel_event(core, &point->kernel);
}

struct event_sink schedule_sink(struct schedule *schedule)
{
	return (struct event_sink){ .ctx = schedule,
				    .enter = on_enter,
				    .switched = on_switched,
				    .broken = on_broken,
				    .point = on_point };
}

void schedule_free(struct schedule *schedule)
{
	for (size_t i = 0; i < schedule->runners.count; i++) {
		struct runner *runner = schedule->runners.items[i];

		timing_free(&runner->timing);
		free(runner->activation.times.items);
		free(runner->wait.times.items);
		free(runner);
	}
	for (size_t i = 0; i < schedule->cores.count; i++) {
		free(schedule->cores.items[i]->interrupts.items);
		free(schedule->cores.items[i]);
	}
	free(schedule->runners.items);
	free(schedule->by_track_id.items);
	free(schedule->cores.items);
	spans_free(&schedule->spans);
	objects_free(&schedule->objects);
	heap_free(&schedule->heap);
}

const char *runner_state_label(const struct runner *task, char label[STATE_LABEL_SIZE])
{
	if (!task->track)
		return "asleep";
	if (task->state != TASK_STATE_BLOCKED)
		return task->state == TASK_STATE_READY ? "ready" : "running";
	if (!task->object)
		return task->wait_kind == WAIT_DELAY     ? "delayed" :
		       task->wait_kind == WAIT_SUSPENDED ? "suspended" :
							   "blocked";
	snprintf(label, STATE_LABEL_SIZE, "waits for %s%.200s",
		 task->wait_kind == WAIT_TO_GIVE ? "room in " : "", task->object->name);
	return label;
}
