/*
 * The stack of the thread that a core is running: the model's stack frames, together with what
 * instruction trace needs to know about each, and how the thread left its last block.
 */
#pragma once

#include "decode/callstack/blocks.h"
#include "model/stacks.h"

/* Leaves room for a real frame and all that can be inlined in it. */
#define THREAD_DEPTH_MAX (STACK_DEPTH_MAX - 2 * SOURCE_FRAMES_MAX)

/* Odd, so no block starts there. */
#define NO_RETURN_ADDRESS UINT64_MAX

enum transfer_kind {
	TRANSFER_NONE, /* straight on, or a direct jump */
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_INDIRECT,
};

/* `last` holds the flags of an instruction that was taken, or is 0. */
static inline enum transfer_kind transfer_kind_of(unsigned int last)
{
	return last & INSN_LINK     ? TRANSFER_CALL :
	       last & INSN_RETURN   ? TRANSFER_RETURN :
	       last & INSN_INDIRECT ? TRANSFER_INDIRECT :
				      TRANSFER_NONE;
}

/* How a thread left its last block. Behind a veneer, how it left the block before that. */
struct transfer {
	struct block *from; /* NULL at the start and after a break */
	enum transfer_kind kind;
	bool taken, through_veneer;
};

enum arrival {
	ARRIVAL_JUMP, /* a tail call, if the function is another */
	ARRIVAL_CALL,
	ARRIVAL_RETURN,
	ARRIVAL_UNEXPECTED,
};

/* The thread was in `real`, whose frame returns to `return_address`. */
static inline enum arrival classify_arrival(const struct transfer *transfer,
					    const struct function *real, uint64_t return_address,
					    const struct block *to)
{
	const struct function *target = block_first_instance(to)->real;
	bool inside = to->start == STARTS_INSIDE;

	if (transfer->kind == TRANSFER_NONE)
		return ARRIVAL_JUMP;
	if (transfer->kind == TRANSFER_CALL) {
		/* Thumb code uses BL for far jumps, and any code may use it to read the PC. */
		bool is_jump = inside && target == real &&
			       (target || to->key.start == transfer->from->key.end);

		return is_jump ? ARRIVAL_JUMP : ARRIVAL_CALL;
	}
	if (to->key.start == return_address)
		return ARRIVAL_RETURN;
	if (transfer->kind == TRANSFER_INDIRECT && (target == real || !inside || !target))
		return ARRIVAL_JUMP;
	return ARRIVAL_UNEXPECTED;
}

enum frame_kind {
	FRAME_ASSUMED, /* no call instruction was seen, so it has no return address */
	FRAME_CALLED,
	FRAME_TAIL_CALLED, /* returns together with the frame before it */
	FRAME_INLINED,
};

struct frame_state {
	const struct instance *instance;
	enum frame_kind kind;
	uint64_t return_address; /* only for FRAME_CALLED */
	uint64_t earlier_cost;   /* of the same call, charged before this frame was opened */
};

struct thread_stack {
	struct core *core;
	struct blocks *blocks;
	bool counts_instructions;        /* else a range costs its `cycles` */
	const struct instance *instance; /* of the top frame; NULL if there is none */
	struct transfer transfer;
	FRAME_DATA(struct frame_state) tracks;
	/* Copied from the current track's array in `tracks`. */
	struct frame_state *states;
	size_t capacity;
};

static inline size_t thread_stack_depth(const struct thread_stack *stack)
{
	return stack->core->current->frames.count;
}

/* The function of the innermost frame that is not inlined. */
static inline struct function *thread_stack_real_function(const struct thread_stack *stack)
{
	return (stacks_top(stack->core) - stack->instance->depth)->function;
}

/* The outermost frame that the next return closes: tail calls and inlined code go with it. */
static inline size_t thread_stack_returning_depth(const struct thread_stack *stack)
{
	size_t depth = thread_stack_depth(stack) - 1;

	while (depth && stack->states[depth].kind > FRAME_CALLED)
		depth--;
	return depth;
}

static inline uint64_t thread_stack_return_address(const struct thread_stack *stack, size_t depth)
{
	const struct frame_state *state = &stack->states[depth];

	return state->kind == FRAME_CALLED ? state->return_address : NO_RETURN_ADDRESS;
}

/* The depth of a function's innermost real frame, among those at `floor` or deeper; or -1. */
long thread_stack_find_function(const struct thread_stack *stack, const struct function *function,
				size_t floor);
/* The depth of the innermost frame that returns to `address`, on a track of this core; or -1. */
long thread_stack_find_return(const struct thread_stack *stack, const struct track *track,
			      uint64_t address);

static inline void thread_stack_spend(struct thread_stack *stack, uint64_t cost)
{
	stacks_spend(stack->core, cost);
}

/* Call it after changing the core's track. While the stack is empty, others may change it too. */
void thread_stack_switched(struct thread_stack *stack);
/* Makes room for the state of one more frame. False if memory ran out. */
bool thread_stack_grow(struct thread_stack *stack);

/* Opens a frame that counts as `calls` of `call` or, if that is NULL, one for `function`. */
static inline int thread_stack_enter(struct thread_stack *stack, const struct call *call,
				     uint64_t calls, struct function *function,
				     struct frame_state state)
{
	size_t depth = thread_stack_depth(stack);

	if (unlikely(depth >= stack->capacity) && !thread_stack_grow(stack))
		return diag_no_memory(stack->blocks->catalog->diag);
	stack->states[depth] = state;
	stack->instance = state.instance;
	if (state.kind == FRAME_INLINED)
		return stacks_enter_inlined(stack->core, call, calls);
	return call ? stacks_enter_many(stack->core, call, calls) :
		      stacks_assume(stack->core, function);
}

/* These close frames until `depth` are left: as having returned, and as not having returned. */
int thread_stack_return_to(struct thread_stack *stack, size_t depth);
int thread_stack_unwind_to(struct thread_stack *stack, size_t depth);
/* Unwinds to `depth`. The last frame to close stands for calls that had these durations. */
int thread_stack_close_many(struct thread_stack *stack, size_t depth,
			    const struct durations *durations);
/*
 * Leaves and enters inlined frames to reach an instance in the top real frame. With `calls`, it
 * gets a new frame that counts as so many. The other frames that are entered continue earlier
 * calls.
 */
int thread_stack_move_inline(struct thread_stack *stack, const struct instance *instance,
			     uint64_t calls);
