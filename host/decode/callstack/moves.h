/* What the parts of the follower share: reading and moving the current thread's stack. */
#pragma once

#include "decode/callstack/builder.h"

/* Leaves room for a real frame and all that can be inlined in it. */
#define FOLLOWED_DEPTH_MAX (STACK_DEPTH_MAX - 2 * SOURCE_FRAMES_MAX)

static inline struct stack_frame *frames_of(const struct follower *f)
{
	return f->core->current->frames.items;
}

static inline size_t depth_of(const struct follower *f)
{
	return f->core->current->frames.count;
}

static inline int label_top(struct follower *f, int err, const struct position *position,
			    enum frame_role role)
{
	if (unlikely(err))
		return err;
	stacks_top(f->core)->place = f->position = position;
	stacks_top(f->core)->role = role;
	return 0;
}

static inline int leave_down_to(struct follower *f, size_t depth)
{
	int err = 0;

	while (!err && depth_of(f) > depth)
		err = stacks_leave(f->core);
	f->position = depth ? frames_of(f)[depth - 1].place : NULL;
	return err;
}

static inline int abandon_down_to(struct follower *f, size_t depth)
{
	f->position = depth ? frames_of(f)[depth - 1].place : NULL;
	return stacks_unwind(f->core, depth);
}

/* The frame that the top one will return with: its real frame, or the first of its tail calls. */
static inline size_t returning_depth(const struct follower *f)
{
	size_t depth = depth_of(f) - 1;

	while (depth && frames_of(f)[depth].role > ROLE_CALLED)
		depth--;
	return depth;
}

static inline uint64_t return_address_of(const struct follower *f, size_t depth)
{
	return frames_of(f)[depth].role == ROLE_CALLED ? frames_of(f)[depth].tag :
							 NO_RETURN_ADDRESS;
}

/* The depth of a function's innermost real frame, among those from `floor` up; or -1. */
static inline long depth_of_function(const struct follower *f, const struct function *function,
				     size_t floor)
{
	for (size_t depth = depth_of(f); depth-- > floor;)
		if (frames_of(f)[depth].function == function &&
		    frames_of(f)[depth].role != ROLE_INLINED)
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
