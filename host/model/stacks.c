#include "model/stacks.h"

#include <inttypes.h>
#include <stdio.h>

void stacks_free(struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->tracks.count; i++) {
		struct track *track = stacks->tracks.items[i];

		free(track->name);
		free(track->frames.items);
		free(track->active.items);
		free(track);
	}
	for (size_t i = 0; i < stacks->cores.count; i++) {
		free(stacks->cores.items[i]->interrupted.items);
		free(stacks->cores.items[i]);
	}
	for (size_t i = 0; i < stacks->objects.count; i++) {
		free(stacks->objects.items[i]->name);
		free(stacks->objects.items[i]);
	}
	free(stacks->objects.items);
	free(stacks->tracks.items);
	free(stacks->cores.items);
}

static int past_limit(const struct stacks *stacks, int limit, const char *what)
{
	return diag_fail(stacks->events->diag, ERR_LIMIT, "%s: more than %d %s",
			 stacks->events->capture, limit, what);
}

static int name_track(struct track *track, const char *name)
{
	char fallback[40];

	if (track->name && (!name || !strcmp(name, track->name)))
		return 0;
	snprintf(fallback, sizeof(fallback),
		 track->kind == TRACK_TASK ? "task 0x%" PRIx64 : "interrupt %" PRIu64, track->key);

	char *copy = strdup(name ? name : fallback);

	if (!copy)
		return diag_no_memory(track->core->stacks->events->diag);
	free(track->name);
	track->name = copy;
	return 0;
}

static int find_track(struct core *core, enum track_kind kind, uint64_t key, const char *name,
		      struct track **found)
{
	struct stacks *stacks = core->stacks;
	bool may_migrate = kind == TRACK_TASK && key != TASK_MAIN && !core->keeps_its_tasks;

	for (size_t i = 0; i < stacks->tracks.count; i++) {
		struct track *track = stacks->tracks.items[i];

		if (track->key == key && track->kind == kind &&
		    (track->core == core || (may_migrate && !track->core->keeps_its_tasks))) {
			*found = track;
			return name_track(track, name);
		}
	}
	if (stacks->tracks.count == TRACKS_MAX)
		return past_limit(stacks, TRACKS_MAX, "tasks and interrupts");

	struct track *track = array_push_new(&stacks->tracks);

	if (!track)
		return diag_no_memory(stacks->events->diag);
	*track = (struct track){ .id = stacks->first_track_id + stacks->tracks.count - 1,
				 .kind = kind,
				 .key = key,
				 .core = core };
	*found = track;
	return name_track(track, name);
}

int stacks_core(struct stacks *stacks, unsigned int number, struct core **core)
{
	for (size_t i = 0; i < stacks->cores.count; i++) {
		*core = stacks->cores.items[i];
		if ((*core)->number == number)
			return 0;
	}
	if (stacks->cores.count == CORES_MAX)
		return past_limit(stacks, CORES_MAX, "cores");
	if (!(*core = array_push_new(&stacks->cores)))
		return diag_no_memory(stacks->events->diag);
	**core = (struct core){ .number = number, .stacks = stacks };
	return find_track(*core, TRACK_TASK, TASK_MAIN, "main", &(*core)->current);
}

/* The current track must have room for the frame. */
static inline int push_reserved(struct core *core, struct function *function,
				const struct call *call, uint64_t calls, bool inlined)
{
	struct events *events = core->stacks->events;
	struct track *track = core->current;
	size_t depth = track->frames.count++;
	struct stack_frame *frame = &track->frames.items[depth];

	frame->function = function;
	frame->call = calls ? call : NULL;
	frame->resumed = calls ? NULL : call;
	frame->calls = calls;
	frame->inlined = inlined;
	frame->track = track;
	frame->depth = depth;
	frame->recursive = track->active.items[function->id]++;
	frame->start = core->now;
	frame->spent_before = track->spent;
	frame->spent_in_children = 0;
	events->calls += calls;
	return SINK_CALL(events->sink, enter, frame);
}

/* Kept out of push(), so that the usual case there saves no registers. */
__attribute__((noinline)) static int push_slowly(struct core *core, struct function *function,
						 const struct call *call, uint64_t calls,
						 bool inlined)
{
	struct events *events = core->stacks->events;
	struct track *track = core->current;

	if (track->frames.count == STACK_DEPTH_MAX) {
		const struct gap gap = { .cause = GAP_STACK_TOO_DEEP };
		int err = track->too_deep++ ? 0 : events_gap(events, core, gap);

		return err || !calls ? err : events_count(events, call, 1, NULL);
	}
	if (!array_reserve(&track->frames, track->frames.count + 1) ||
	    !array_reserve(&track->active, (size_t)function->id + 1))
		return diag_no_memory(events->diag);
	return push_reserved(core, function, call, calls, inlined);
}

static inline int push(struct core *core, struct function *function, const struct call *call,
		       uint64_t calls, bool inlined)
{
	const struct track *track = core->current;

	if (unlikely(track->frames.count == STACK_DEPTH_MAX ||
		     track->frames.count == track->frames.capacity ||
		     function->id >= track->active.capacity))
		return push_slowly(core, function, call, calls, inlined);
	return push_reserved(core, function, call, calls, inlined);
}

int stacks_enter(struct core *core, const struct call *call)
{
	return push(core, call->callee, call, 1, false);
}

int stacks_assume(struct core *core, struct function *function)
{
	core->stacks->events->stacks_were_cut |= core->lost_its_frames;
	return push(core, function, NULL, 0, false);
}

int stacks_reenter(struct core *core, const struct call *call)
{
	return stacks_enter_many(core, call, 0);
}

int stacks_enter_inlined(struct core *core, const struct call *call, uint64_t calls)
{
	return push(core, call->callee, call, calls, true);
}

int stacks_enter_many(struct core *core, const struct call *call, uint64_t calls)
{
	return push(core, call->callee, call, calls, false);
}

/* Inlined into its callers here, which run once for every frame. */
inline int stacks_close(struct track *track, bool returned, const struct durations *durations)
{
	struct stack_frame *frame = &track->frames.items[track->frames.count - 1];

	frame->returned = returned;
	frame->durations = durations;
	frame->end = MAX(track->core->now, frame->start);
	frame->total = track->spent - frame->spent_before;
	frame->self = frame->total - frame->spent_in_children;
	if (frame->depth)
		frame[-1].spent_in_children += frame->total;

	int err = SINK_CALL(track->core->stacks->events->sink, leave, frame);

	track->active.items[frame->function->id]--;
	track->frames.count--;
	return err;
}

int stacks_leave(struct core *core)
{
	struct track *track = core->current;

	if (unlikely(track->too_deep)) {
		track->too_deep--;
		return 0;
	}
	return track->frames.count ? stacks_close(track, true, NULL) : 0;
}

static int unwind(struct track *track, size_t depth)
{
	int err = 0;

	if (depth < STACK_DEPTH_MAX)
		track->too_deep = 0;
	while (!err && track->frames.count > depth)
		err = stacks_close(track, false, NULL);
	return err;
}

int stacks_unwind(struct core *core, size_t depth)
{
	return unwind(core->current, depth);
}

static int switch_to(struct core *core, struct track *track)
{
	if (track == core->current)
		return 0;
	core->current = track;
	return SINK_CALL(core->stacks->events->sink, switched, core);
}

int stacks_interrupt(struct core *core, uint64_t number, const char *name)
{
	struct track *track;
	/* Interrupts nest this deep only if their returns were lost. */
	int err = core->interrupted.count == INTERRUPT_NESTING_MAX ? stacks_break(core) : 0;

	if (!err)
		err = find_track(core, TRACK_INTERRUPT, number, name, &track);
	if (err)
		return err;
	if (!array_push(&core->interrupted, core->current))
		return diag_no_memory(core->stacks->events->diag);
	return switch_to(core, track);
}

int stacks_resume(struct core *core)
{
	if (!core->interrupted.count)
		return 0;

	struct track *outer = core->interrupted.items[--core->interrupted.count];
	bool interrupted_itself = outer == core->current;

	for (size_t i = 0; i < core->interrupted.count; i++)
		interrupted_itself |= core->interrupted.items[i] == core->current;

	int err = interrupted_itself ? 0 : unwind(core->current, 0);

	return err ? err : switch_to(core, outer);
}

int stacks_switch_task(struct core *core, uint64_t key, const char *name)
{
	struct track *track;
	int err = find_track(core, TRACK_TASK, key, name, &track);

	if (err)
		return err;
	track->core = core;
	if (!core->interrupted.count)
		return switch_to(core, track);
	core->interrupted.items[0] = track;
	return 0;
}

int stacks_task(struct core *core, uint64_t key, const char *name, const struct track **task)
{
	struct track *track = NULL;
	int err = find_track(core, TRACK_TASK, key, name, &track);

	*task = track;
	return err;
}

int stacks_break(struct core *core)
{
	struct stacks *stacks = core->stacks;
	int err = SINK_CALL(stacks->events->sink, broken, core);

	while (!err && core->interrupted.count)
		err = stacks_resume(core);
	for (size_t i = 0; !err && i < stacks->tracks.count; i++)
		if (stacks->tracks.items[i]->core == core) {
			core->lost_its_frames |= stacks->tracks.items[i]->frames.count != 0;
			err = unwind(stacks->tracks.items[i], 0);
		}
	return err;
}

const struct stack_frame *crash_unknown_frame(const struct point *crash)
{
	const struct core *core = crash->core;

	if (!crash->crash.unknown_function)
		return NULL;

	const struct track *task =
		core->interrupted.count ? core->interrupted.items[0] : core->current;

	for (size_t depth = task->frames.count; depth--;)
		if (frame_is_unknown(&task->frames.items[depth]))
			return &task->frames.items[depth];
	return NULL;
}

int stacks_finish(struct stacks *stacks)
{
	int err = 0;

	for (size_t i = 0; !err && i < stacks->cores.count; i++) {
		err = stacks_break(stacks->cores.items[i]);
		stacks->cores.items[i]->lost_its_frames = false;
		if (!err)
			err = stacks_switch_task(stacks->cores.items[i], TASK_MAIN, NULL);
	}
	return err;
}
