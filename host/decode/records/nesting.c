#include "decode/records/nesting.h"

/*
 * A call whose caller is not open starts a new stack, and suspends the current one. Two suspended
 * stacks allow for an interrupt in a callback. Beyond that, the new stack replaces the current one.
 */
#define SUSPENDED_MAX 2
#define NESTING_MAX   1000

void nesting_init(struct nesting *nesting, const struct event_sink *next, struct diag *diag)
{
	*nesting = (struct nesting){ .events = { .sink = next, .diag = diag },
				     .stacks = { .events = &nesting->events,
						 .first_track_id = TRACKS_MAX } };
}

void nesting_free(struct nesting *nesting)
{
	stacks_free(&nesting->stacks);
}

int nesting_finish(struct nesting *nesting)
{
	return stacks_finish(&nesting->stacks);
}

static bool is_open(const struct track *track, const struct function *function)
{
	return function->id < track->active.capacity && track->active.items[function->id];
}

static int return_to(struct core *core, const struct function *caller)
{
	int err = 0;

	while (!err && !is_open(core->current, caller))
		err = stacks_resume(core);
	while (!err && stacks_top(core)->function != caller)
		err = stacks_leave(core);
	return err;
}

static int start_stack(struct core *core, struct function *caller)
{
	int err = core->interrupted.count == SUSPENDED_MAX ? stacks_resume(core) : 0;

	if (!err && stacks_top(core))
		err = stacks_interrupt(core, core->interrupted.count, "");
	return err ? err : stacks_assume(core, caller);
}

static int make_caller_current(struct core *core, struct function *caller)
{
	bool open = is_open(core->current, caller);

	for (size_t i = 0; !open && i < core->interrupted.count; i++)
		open = is_open(core->interrupted.items[i], caller);
	return open ? return_to(core, caller) : start_stack(core, caller);
}

/*
 * Text records cannot tell a deeper recursive call from a later one, so the stack would only grow.
 * A function is therefore nested in itself only once, and a longer cycle only twice.
 */
static int limit_recursion(struct core *core, const struct call *call)
{
	const struct track *track = core->current;
	unsigned int repeats_left = call->caller == call->callee ? 1 : 2;

	if (!is_open(track, call->callee))
		return 0;
	for (size_t depth = 1; depth < track->frames.count; depth++) {
		const struct stack_frame *frame = &track->frames.items[depth];

		if (frame->function == call->callee && frame[-1].function == call->caller &&
		    !--repeats_left)
			return stacks_unwind(core, depth);
	}
	return 0;
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct nesting *nesting = ctx;

	if (!record)
		return SINK_CALL(nesting->events.sink, counted, call, count, record);

	int err = nesting->core ? 0 : stacks_core(&nesting->stacks, 0, &nesting->core);

	if (!err && nesting->core->current->frames.count == NESTING_MAX)
		err = stacks_break(nesting->core);
	if (!err)
		err = make_caller_current(nesting->core, call->caller);
	if (!err)
		err = limit_recursion(nesting->core, call);
	return err ? err : stacks_enter(nesting->core, call);
}

static int on_point(void *ctx, const struct point *point)
{
	struct nesting *nesting = ctx;
	int err =
		point->kind == POINT_GAP || point->kind == POINT_BOOT ? nesting_finish(nesting) : 0;

	return err ? err : SINK_CALL(nesting->events.sink, point, point);
}

#define PASS_ON(callback, type)                                                         \
	static int pass_##callback(void *ctx, type what)                                \
	{                                                                               \
		return SINK_CALL(((struct nesting *)ctx)->events.sink, callback, what); \
	}

PASS_ON(enter, const struct stack_frame *)
PASS_ON(leave, const struct stack_frame *)
PASS_ON(switched, const struct core *)
PASS_ON(broken, const struct core *)
PASS_ON(executed, const struct execution *)
PASS_ON(short_calls, const struct short_calls *)

struct event_sink nesting_sink(struct nesting *nesting)
{
	return (struct event_sink){
		.ctx = nesting,
		.counted = on_counted,
		.enter = pass_enter,
		.leave = pass_leave,
		.switched = pass_switched,
		.broken = pass_broken,
		.executed = nesting->events.sink->executed ? pass_executed : NULL,
		.point = on_point,
		.short_calls = nesting->events.sink->short_calls ? pass_short_calls : NULL,
		.totals_only = nesting->events.sink->totals_only
	};
}
