#include "decode/records/ring/replay.h"

void replay_free(struct replay *replay)
{
	for (size_t id = 0; id < replay->tracks.capacity; id++)
		free(replay->tracks.items[id].frames.items);
	free(replay->tracks.items);
}

static struct events *events_of(const struct replay *replay)
{
	return replay->core->stacks->events;
}

static inline int current_track(struct replay *replay, struct replay_track **track)
{
	size_t id = replay->core->current->id;

	if (unlikely(!array_reserve(&replay->tracks, id + 1)))
		return diag_no_memory(events_of(replay)->diag);
	*track = &replay->tracks.items[id];
	return 0;
}

/* The track must have an open frame. */
static inline const struct replay_frame *frames_of(const struct replay *replay,
						   const struct track *track)
{
	return replay->tracks.items[track->id].frames.items;
}

/* Describes the frame that is about to be opened on the current track. */
static inline int describe_next(struct replay *replay, struct replay_track *track,
				struct replay_frame frame)
{
	size_t depth = replay->core->current->frames.count;

	if (unlikely(!array_reserve(&track->frames, depth + 1)))
		return diag_no_memory(events_of(replay)->diag);
	track->frames.items[depth] = frame;
	return 0;
}

/* Opens one frame for all the lost calls from `level` inwards, to take the time spent in them. */
static int assume_unknown(struct replay *replay, struct replay_track *track, uint32_t level)
{
	struct program *program;
	struct function *unknown;
	int err = resolver_program(replay->resolver, &program);

	if (!err)
		err = catalog_function_named(events_of(replay)->catalog, program, UNKNOWN_FUNCTION,
					     &unknown);
	if (!err)
		err = describe_next(
			replay, track,
			(struct replay_frame){ .level = level, .kind = REPLAY_UNKNOWN });
	return err ? err : stacks_assume(replay->core, unknown);
}

static int resize_track(struct replay *replay, uint32_t wanted)
{
	struct replay_track *track;
	int err = current_track(replay, &track);

	if (err || track->depth == wanted)
		return err;

	uint32_t before = track->depth;
	size_t count = replay->core->current->frames.count;

	track->depth = wanted;
	if (wanted > before)
		return assume_unknown(replay, track, before + 1);
	while (count && track->frames.items[count - 1].level > wanted)
		count--;
	return stacks_unwind(replay->core, count);
}

/* A task's depth may have changed while a handler ran: by a switch, or by a loss. */
static int resume(struct replay *replay)
{
	int err = stacks_resume(replay->core);

	if (err || replay->core->interrupted.count)
		return err;
	replay->handlers = 0;
	return resize_track(replay, replay->depth);
}

/* Each handler gets a track. A handler that is not instrumented shows only as the call's caller. */
static int interrupt(struct replay *replay, const struct call *call)
{
	const struct function *handler =
		strcmp(call->caller->name, "interrupt_root") && call->caller->symbol ?
			call->caller :
			call->callee;
	int err = 0;

	if (replay->core->interrupted.count == INTERRUPT_NESTING_MAX - 1) {
		uint32_t depth = replay->depth;

		err = replay_forget(replay);
		replay->depth = depth;
	}
	return err ? err : stacks_interrupt(replay->core, handler->id, handler->name);
}

/*
 * The firmware detects a longjmp() by the stack pointer, and misses it if the next call uses more
 * stack than the abandoned ones did. Then that call's caller is not the top frame, which shows the
 * longjmp(), provided that there is DWARF to rule out a call from inlined code.
 */
static int unwind_to_caller(struct replay *replay, const struct function *caller)
{
	const struct track *track = replay->core->current;
	const struct image *image = caller->program->image;

	if (caller->id >= track->active.capacity || !track->active.items[caller->id] || !image ||
	    !image->has_lines || track->too_deep)
		return 0;
	for (size_t count = track->frames.count; count; count--) {
		if (track->frames.items[count - 1].function == caller)
			return stacks_unwind(replay->core, count);
		if (frames_of(replay, track)[count - 1].kind != REPLAY_CALL)
			break;
	}
	return 0;
}

int replay_enter(struct replay *replay, uint64_t callee, uint64_t caller, bool is_interrupt)
{
	const struct stack_frame *top = stacks_top(replay->core);
	const struct call *call;
	struct replay_track *track;
	int err = resolver_call(replay->resolver, callee, caller, &call);

	if (!err && is_interrupt)
		err = interrupt(replay, call);
	else if (!err && top && unlikely(top->function != call->caller))
		err = unwind_to_caller(replay, call->caller);
	if (!err)
		err = current_track(replay, &track);
	if (err)
		return err;
	replay->depth++;
	replay->handlers += replay->core->interrupted.count != 0;
	err = describe_next(
		replay, track,
		(struct replay_frame){ .level = ++track->depth,
				       .kind = is_interrupt ? REPLAY_HANDLER : REPLAY_CALL });
	return err ? err : stacks_enter(replay->core, call);
}

static int end_call(struct replay *replay, bool returned)
{
	struct core *core = replay->core;
	size_t count = core->current->frames.count;
	struct replay_track *track;
	int err = current_track(replay, &track);

	if (err || !replay->depth)
		return err;
	replay->depth--;
	replay->handlers -= replay->handlers != 0;
	if (!track->depth)
		return resume(replay);
	if (unlikely(core->current->too_deep)) {
		track->depth--;
		return stacks_leave(core);
	}
	if (!count)
		return 0;

	const struct replay_frame top = track->frames.items[count - 1];

	if (top.level == track->depth--) {
		err = stacks_close(core->current, returned, NULL);
		return err || top.kind != REPLAY_HANDLER ? err : resume(replay);
	}
	if (!returned || top.kind != REPLAY_UNKNOWN)
		return 0;
	/* One of the lost calls has returned. Its caller is another function, so gets a new frame.
	 */
	err = stacks_leave(core);
	return err ? err : assume_unknown(replay, track, top.level);
}

int replay_exit(struct replay *replay)
{
	return end_call(replay, true);
}

int replay_switch(struct replay *replay, uint64_t task, const char *name, uint32_t depth)
{
	int err = depth < replay->handlers ? replay_forget(replay) : 0;

	replay->depth = depth;
	if (!err)
		err = stacks_switch_task(replay->core, task, name);
	return err || replay->core->interrupted.count ? err : resize_track(replay, depth);
}

int replay_keep(struct replay *replay, uint32_t kept, uint32_t depth)
{
	struct replay_track *track;
	int err = 0;

	kept = MIN(kept, depth);
	/* A lost line ends few calls. The limit keeps a corrupt depth from taking long. */
	for (size_t most = STACK_DEPTH_MAX; !err && replay->depth > kept; most--)
		err = most ? end_call(replay, false) : replay_forget(replay);
	if (!err)
		err = current_track(replay, &track);
	if (err)
		return err;

	uint32_t unknown = depth - replay->depth;

	replay->depth = depth;
	if (replay->core->interrupted.count)
		replay->handlers += unknown;
	return resize_track(replay, track->depth + unknown);
}

int replay_forget(struct replay *replay)
{
	replay->depth = replay->handlers = 0;
	for (size_t id = 0; id < replay->tracks.capacity; id++)
		replay->tracks.items[id].depth = 0;
	return stacks_break(replay->core);
}

uint32_t replay_unknown_level(const struct replay *replay)
{
	const struct core *core = replay->core;
	const struct track *task =
		core->interrupted.count ? core->interrupted.items[0] : core->current;
	uint32_t level = replay->depth - replay->handlers;

	for (size_t i = task->frames.count; i--;) {
		if (frames_of(replay, task)[i].kind == REPLAY_UNKNOWN)
			return level;
		level = frames_of(replay, task)[i].level - 1;
	}
	return 0;
}
