#include "decode/callstack/thread_stack.h"

long thread_stack_find_function(const struct thread_stack *stack, const struct function *function,
				size_t floor)
{
	const struct stack_frame *frames = stack->core->current->frames.items;

	for (size_t depth = thread_stack_depth(stack); depth-- > floor;)
		if (frames[depth].function == function && !frames[depth].inlined)
			return (long)depth;
	return -1;
}

long thread_stack_find_return(const struct thread_stack *stack, const struct track *track,
			      uint64_t address)
{
	for (size_t depth = track->frames.count; depth--;) {
		const struct frame_state *state = &stack->tracks.items[track->id].items[depth];

		if (state->return_address == address && state->kind == FRAME_CALLED)
			return (long)depth;
	}
	return -1;
}

static void set_top(struct thread_stack *stack, size_t depth)
{
	stack->instance = depth ? stack->states[depth - 1].instance : NULL;
}

void thread_stack_switched(struct thread_stack *stack)
{
	size_t id = stack->core->current->id, depth = thread_stack_depth(stack);

	/* An empty track may have no array yet. thread_stack_grow() will find or make it. */
	stack->states = depth ? stack->tracks.items[id].items : NULL;
	stack->capacity = depth ? stack->tracks.items[id].capacity : 0;
	set_top(stack, depth);
}

bool thread_stack_grow(struct thread_stack *stack)
{
	size_t id = stack->core->current->id;

	if (!array_reserve(&stack->tracks, id + 1) ||
	    !array_reserve(&stack->tracks.items[id], thread_stack_depth(stack) + 1))
		return false;
	stack->states = stack->tracks.items[id].items;
	stack->capacity = stack->tracks.items[id].capacity;
	return true;
}

/* The call's duration includes what it had cost before its frame was opened. */
static int leave_with_earlier_cost(struct track *track, uint64_t earlier_cost)
{
	const struct stack_frame *top = &track->frames.items[track->frames.count - 1];
	uint64_t cost = earlier_cost + track->spent - top->spent_before;

	return stacks_close(track, true, &(struct durations){ top->calls, cost, cost, cost });
}

int thread_stack_return_to(struct thread_stack *stack, size_t depth)
{
	struct track *track = stack->core->current;
	int err = 0;

	set_top(stack, depth);
	while (!err && track->frames.count > depth) {
		uint64_t earlier_cost = stack->states[track->frames.count - 1].earlier_cost;

		err = earlier_cost ? leave_with_earlier_cost(track, earlier_cost) :
				     stacks_leave(stack->core);
	}
	return err;
}

int thread_stack_unwind_to(struct thread_stack *stack, size_t depth)
{
	set_top(stack, depth);
	return stacks_unwind(stack->core, depth);
}

int thread_stack_close_many(struct thread_stack *stack, size_t depth,
			    const struct durations *durations)
{
	int err = stacks_unwind(stack->core, depth + 1);

	set_top(stack, depth);
	return err ? err : stacks_close(stack->core->current, false, durations);
}

static int enter_inlined(struct thread_stack *stack, const struct instance *instance,
			 uint64_t calls)
{
	int err =
		instance->parent == stack->instance ? 0 : enter_inlined(stack, instance->parent, 0);

	if (unlikely(err))
		return err;
	return thread_stack_enter(
		stack, instance->call, calls, NULL,
		(struct frame_state){ .instance = instance, .kind = FRAME_INLINED });
}

int thread_stack_move_inline(struct thread_stack *stack, const struct instance *instance,
			     uint64_t calls)
{
	const struct instance *shared =
		instance_shared(calls ? instance->parent : instance, stack->instance);
	size_t left = stack->instance->depth - shared->depth;
	int err = left ? thread_stack_return_to(stack, thread_stack_depth(stack) - left) : 0;

	return err || shared == instance ? err : enter_inlined(stack, instance, calls);
}
