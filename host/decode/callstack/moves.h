/* What the parts of the follower share: reading and moving the current thread's stack. */
#pragma once

#include "decode/callstack/builder.h"

/* Leaves room for a real frame and all that can be inlined in it. */
#define FOLLOWED_DEPTH_MAX (STACK_DEPTH_MAX - 2 * SOURCE_FRAMES_MAX)

static inline struct stack_frame *frames_of(const struct follower *f)
{
	return f->core->current->frames.items;
}

static inline struct frame_state *states_of(const struct follower *f)
{
	return f->tasks.frames.items[f->core->current->id].items;
}

static inline size_t depth_of(const struct follower *f)
{
	return f->core->current->frames.count;
}

static inline int label_top(struct follower *f, int err, const struct position *position,
			    enum frame_role role, uint64_t return_address)
{
	if (unlikely(err))
		return err;
	if (unlikely(!frame_data_reserve(&f->tasks.frames, stacks_top(f->core))))
		return diag_no_memory(f->blocks->catalog->diag);
	states_of(f)[depth_of(f) - 1] = (struct frame_state){ position, return_address, 0, role };
	f->position = position;
	return 0;
}

static inline int leave_down_to(struct follower *f, size_t depth)
{
	int err = 0;

	while (!err && depth_of(f) > depth) {
		const struct stack_frame *top = stacks_top(f->core);
		uint64_t earlier = states_of(f)[top->depth].earlier_cost;
		uint64_t cost = earlier + top->track->spent - top->spent_before;

		err = earlier ? stacks_close(top->track, true,
					     &(struct durations){ top->calls, cost, cost, cost }) :
				stacks_leave(f->core);
	}
	f->position = depth ? states_of(f)[depth - 1].position : NULL;
	return err;
}

static inline int abandon_down_to(struct follower *f, size_t depth)
{
	f->position = depth ? states_of(f)[depth - 1].position : NULL;
	return stacks_unwind(f->core, depth);
}

/* The frame that the top one will return with: its real frame, or the first of its tail calls. */
static inline size_t returning_depth(const struct follower *f)
{
	size_t depth = depth_of(f) - 1;

	while (depth && states_of(f)[depth].role > ROLE_CALLED)
		depth--;
	return depth;
}

static inline uint64_t return_address_of(const struct follower *f, size_t depth)
{
	return states_of(f)[depth].role == ROLE_CALLED ? states_of(f)[depth].return_address :
							 NO_RETURN_ADDRESS;
}

/* The depth of a function's innermost real frame, among those from `floor` up; or -1. */
static inline long depth_of_function(const struct follower *f, const struct function *function,
				     size_t floor)
{
	for (size_t depth = depth_of(f); depth-- > floor;)
		if (frames_of(f)[depth].function == function &&
		    states_of(f)[depth].role != ROLE_INLINED)
			return (long)depth;
	return -1;
}

static inline const struct position *outermost(const struct position *position)
{
	while (position->parent)
		position = position->parent;
	return position;
}

/* To `position` in `to`. It is NULL if the caller only goes on in its own split-off part. */
int follower_find_call(struct follower *f, struct function *caller, struct block *from,
		       struct block *to, const struct position *position, const struct call **call);
/* Within the top real frame. Copies deeper than `entered_below` count as called `times` times. */
int follower_move_inline(struct follower *f, const struct position *position,
			 unsigned int entered_below, uint64_t times);

/* After a block that the plain path followed. It leaves `laps.last` NULL if it cannot begin. */
int follower_begin_laps(struct follower *f);
/* Makes the way to `block` the next step, if that needs no more than counting. */
int follower_learn_step(struct follower *f, struct block *block, bool *learnt);

int follower_land_unexpectedly(struct follower *f, struct block *block);
int follower_return_from_exception(struct follower *f, const struct block *block);
