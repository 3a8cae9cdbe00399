#include "decode/records/ring/replay.h"

/* A frame's tag is its place on its track as the firmware counts, from 1. These are its roles. */
enum {
	ROLE_CALL,
	ROLE_HANDLER, /* its return ends an interrupt */
	ROLE_UNKNOWN, /* its entry was lost */
};

void replay_free(struct replay *replay)
{
	free(replay->track_depths.items);
}

static struct events *events_of(const struct replay *replay)
{
	return replay->core->stacks->events;
}

static inline int current_depth(struct replay *replay, uint32_t **depth)
{
	size_t id = replay->core->current->id;

	if (unlikely(!array_reserve(&replay->track_depths, id + 1)))
		return diag_no_memory(events_of(replay)->diag);
	*depth = &replay->track_depths.items[id];
	return 0;
}

static inline void set_role(struct replay *replay, uint64_t tag, int role)
{
	struct stack_frame *top = stacks_top(replay->core);

	if (top && top->tag == tag)
		top->role = role;
}

/* Closes the current track's frames above a place, as never having returned. */
static int unwind_to(struct replay *replay, uint32_t place)
{
	const struct track *track = replay->core->current;
	size_t count = track->frames.count;

	while (count && track->frames.items[count - 1].tag > place)
		count--;
	return stacks_unwind(replay->core, count);
}

/* Time in a call whose entry was lost belongs to no function that could be named. */
static int assume_unknown(struct replay *replay, uint32_t place)
{
	struct program *program;
	struct function *unknown;
	int err = resolver_program(replay->resolver, &program);

	if (!err)
		err = catalog_function_named(events_of(replay)->catalog, program, UNKNOWN_FUNCTION,
					     &unknown);
	/* One frame stands for them all, as the outermost: it is the last to return. */
	if (!err) {
		err = stacks_assume(replay->core, unknown, place);
		set_role(replay, place, ROLE_UNKNOWN);
	}
	return err;
}

static int resize_track(struct replay *replay, uint32_t wanted)
{
	uint32_t *depth;
	int err = current_depth(replay, &depth);

	if (err || *depth == wanted)
		return err;

	uint32_t before = *depth;

	*depth = wanted;
	return wanted < before ? unwind_to(replay, wanted) : assume_unknown(replay, before + 1);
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

/* An interrupt is known by its handler, which is the caller if it was not instrumented. */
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
 * The firmware sees a longjmp() by the stack pointer, so not when the next call has a larger
 * frame than the one that was left. That call's caller gives it away, if DWARF can tell it from
 * code that was inlined.
 */
static int unwind_to_caller(struct replay *replay, const struct function *caller)
{
	const struct track *track = replay->core->current;
	const struct image *image = caller->program->image;

	if (caller->id >= track->active.capacity || !track->active.items[caller->id] || !image ||
	    !image->has_lines || track->too_deep)
		return 0;
	for (size_t count = track->frames.count; count; count--) {
		const struct stack_frame *frame = &track->frames.items[count - 1];

		if (frame->function == caller)
			return stacks_unwind(replay->core, count);
		if (frame->role != ROLE_CALL)
			break;
	}
	return 0;
}

int replay_enter(struct replay *replay, uint64_t callee, uint64_t caller, bool is_interrupt)
{
	const struct stack_frame *top = stacks_top(replay->core);
	const struct call *call;
	uint32_t *depth;
	int err = resolver_call(replay->resolver, callee, caller, &call);

	if (!err && is_interrupt)
		err = interrupt(replay, call);
	else if (!err && top && unlikely(top->function != call->caller))
		err = unwind_to_caller(replay, call->caller);
	if (!err)
		err = current_depth(replay, &depth);
	if (err)
		return err;
	replay->depth++;
	replay->handlers += replay->core->interrupted.count != 0;
	err = stacks_enter(replay->core, call, ++*depth);
	set_role(replay, *depth, is_interrupt ? ROLE_HANDLER : ROLE_CALL);
	return err;
}

/* The calls that follow are another function's, so they get another frame. */
static int leave_one_unknown(struct replay *replay, uint32_t place)
{
	int err = stacks_leave(replay->core);

	return err ? err : assume_unknown(replay, place);
}

static int end_call(struct replay *replay, bool returned)
{
	struct core *core = replay->core;
	const struct stack_frame *top = stacks_top(core);
	uint32_t *depth;
	int err = current_depth(replay, &depth);

	if (err || !replay->depth)
		return err;
	replay->depth--;
	replay->handlers -= replay->handlers != 0;
	if (!*depth)
		return resume(replay);
	if (unlikely(core->current->too_deep)) {
		--*depth;
		return stacks_leave(core);
	}
	if (!top)
		return 0;
	if (top->tag != (*depth)--)
		return returned && top->role == ROLE_UNKNOWN ? leave_one_unknown(replay, top->tag) :
							       0;

	bool ends_interrupt = top->role == ROLE_HANDLER;

	err = returned ? stacks_leave(core) : stacks_unwind(core, top->depth);
	return err || !ends_interrupt ? err : resume(replay);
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
	uint32_t *track_depth;
	int err = 0;

	kept = MIN(kept, depth);
	/* A line ends no more calls than it has events, so only a liar makes this long. */
	for (size_t most = STACK_DEPTH_MAX; !err && replay->depth > kept; most--)
		err = most ? end_call(replay, false) : replay_forget(replay);
	if (!err)
		err = current_depth(replay, &track_depth);
	if (err)
		return err;

	uint32_t unknown = depth - replay->depth;

	replay->depth = depth;
	if (replay->core->interrupted.count)
		replay->handlers += unknown;
	return resize_track(replay, *track_depth + unknown);
}

int replay_forget(struct replay *replay)
{
	replay->depth = replay->handlers = 0;
	if (replay->track_depths.items)
		memset(replay->track_depths.items, 0,
		       replay->track_depths.capacity * sizeof(*replay->track_depths.items));
	return stacks_break(replay->core);
}

uint32_t replay_unknown_place(const struct replay *replay)
{
	const struct core *core = replay->core;
	const struct track *task =
		core->interrupted.count ? core->interrupted.items[0] : core->current;
	uint32_t place = replay->depth - replay->handlers;

	for (size_t i = task->frames.count; i--;) {
		if (task->frames.items[i].role == ROLE_UNKNOWN)
			return place;
		place = task->frames.items[i].tag - 1;
	}
	return 0;
}
