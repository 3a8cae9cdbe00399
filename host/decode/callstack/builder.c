#include "decode/callstack/builder.h"

#include "decode/callstack/moves.h"

static int assume(struct follower *f, const struct block *block, const struct position *position)
{
	struct function *function = position->real;
	int err = function ? 0 :
			     catalog_function_named(f->blocks->catalog, block->program, "<unknown>",
						    &function);

	return err ? err :
		     label_top(f, stacks_assume(f->core, function), outermost(position),
			       ROLE_ASSUMED, 0);
}

static int describe_call(struct follower *f, struct function *caller, const struct block *from,
			 const struct block *to, const struct position *position,
			 const struct call **call)
{
	struct call wanted = { .caller = caller, .callee = position->real };

	if (from) {
		wanted.from = wanted.site =
			from->link_start + (from->key.end - from->key.start) - 1;
		if (from->program->image)
			wanted.at = image_line_at(from->program->image, wanted.site);
	}

	int err = wanted.callee ? 0 :
				  catalog_function_named_after(f->blocks->catalog, to->program,
							       to->link_start, &wanted.callee);

	return err ? err : catalog_call(f->blocks->catalog, &wanted, call);
}

int follower_find_call(struct follower *f, struct function *caller, struct block *from,
		       struct block *to, const struct position *position, const struct call **call)
{
	*call = NULL;
	if (unlikely(to->start == STARTS_SPLIT_PART && caller == position->real))
		return 0;
	*call = from->out.other == to ? from->out.call : to->in.other == from ? to->in.call : NULL;
	if (likely(*call && (*call)->caller == caller &&
		   (!position->real || (*call)->callee == position->real)))
		return 0;

	int err = describe_call(f, caller, from, to, position, call);

	if (err)
		return err;
	from->out.other = to;
	to->in.other = from;
	from->out.call = to->in.call = *call;
	return 0;
}

static int start_afresh(struct follower *f, struct function *caller)
{
	int err = stacks_unwind(f->core, 0);

	if (!err)
		err = events_gap(f->core->stacks->events, f->core,
				 (struct gap){ .cause = GAP_STACK_RESTARTED });
	return err ? err :
		     label_top(f, stacks_assume(f->core, caller), outermost(f->position),
			       ROLE_ASSUMED, 0);
}

/* A call, or a tail call, from the top frame to `position` in `to`. */
static inline int enter(struct follower *f, struct block *from, struct block *to,
			const struct position *position, enum frame_role role)
{
	struct function *caller = stacks_top(f->core)->function;
	uint64_t return_address = role == ROLE_CALLED ? from->key.end : 0;
	const struct call *call;
	int err = unlikely(depth_of(f) >= FOLLOWED_DEPTH_MAX) ? start_afresh(f, caller) : 0;

	if (!err)
		err = follower_find_call(f, caller, from, to, position, &call);
	if (unlikely(err))
		return err;
	err = call ? stacks_enter(f->core, call) : stacks_assume(f->core, caller);
	return label_top(f, err, outermost(position), role, return_address);
}

static int enter_handler(struct follower *f, struct block *block)
{
	const struct position *position = block->pieces[0].position;
	struct function *root;
	const struct call *call;
	int err = catalog_function_named(f->blocks->catalog, block->program, f->exception, &root);

	f->exception[0] = '\0';
	if (!err)
		err = describe_call(f, root, NULL, block, position, &call);
	return err ? err :
		     label_top(f, stacks_enter(f->core, call), outermost(position), ROLE_ASSUMED,
			       0);
}

/* A jump, or running on, into another function. Jumps in a circle must not pile up frames. */
static int tail_call(struct follower *f, struct block *from, struct block *to,
		     const struct position *position)
{
	size_t first = returning_depth(f);
	long earlier = position->real ? depth_of_function(f, position->real, first) : -1;

	if (earlier < 0)
		return enter(f, from, to, position, ROLE_TAIL_CALLED);
	if (to->start != STARTS_FUNCTION)
		return leave_down_to(f, earlier + 1);

	/* Entered anew: the call is counted, and the earlier frame goes on standing for it. */
	const struct call *call;
	int err = describe_call(f, stacks_top(f->core)->function, from, to, position, &call);

	if (!err)
		err = events_count(f->core->stacks->events, call, 1, NULL);
	return err ? err : leave_down_to(f, earlier + 1);
}

/* Calls and returns. Jumps are left to move_to(), which sees any change of function. */
static inline int follow_transfer(struct follower *f, struct block *block)
{
	size_t first = returning_depth(f);

	switch (classify_arrival(&f->transfer, f->position->real, return_address_of(f, first),
				 block)) {
	case ARRIVAL_CALL:
		return enter(f, f->transfer.from, block, block->pieces[0].position, ROLE_CALLED);
	case ARRIVAL_RETURN:
		return leave_down_to(f, first);
	case ARRIVAL_UNEXPECTED:
		return follower_land_unexpectedly(f, block);
	default:
		return 0;
	}
}

static int enter_inlined(struct follower *f, const struct position *position,
			 unsigned int entered_below, uint64_t times)
{
	int err = position->parent == f->position ?
			  0 :
			  enter_inlined(f, position->parent, entered_below, times);

	if (unlikely(err))
		return err;
	err = stacks_enter_inlined(f->core, position->call,
				   position->depth > entered_below ? times : 0);
	return label_top(f, err, position, ROLE_INLINED, 0);
}

int follower_move_inline(struct follower *f, const struct position *position,
			 unsigned int entered_below, uint64_t times)
{
	const struct position *shared = position_shared(position, f->position);
	int err = leave_down_to(f, depth_of(f) - (f->position->depth - shared->depth));

	return err || shared == position ? err : enter_inlined(f, position, entered_below, times);
}

static int move_to(struct follower *f, struct block *block, const struct piece *piece)
{
	struct block *from = piece == block->pieces && f->transfer.from ? f->transfer.from : block;
	int err = 0;

	if (unlikely(!f->position))
		err = assume(f, block, piece->position);
	else if (piece->position->real != f->position->real)
		err = tail_call(f, from, block, piece->position);
	return err ? err : follower_move_inline(f, piece->position, piece->entered_below, 1);
}

static inline int arrive(struct follower *f, struct block *block)
{
	int err = unlikely(f->leaving_exception) ? follower_return_from_exception(f, block) : 0;

	if (unlikely(f->exception[0]) && !err)
		return enter_handler(f, block);
	/* A veneer only carries the call or jump on, and its cost is the caller's. */
	f->transfer.through_veneer = block->start == STARTS_VENEER && f->position;
	if (err || f->transfer.kind == TRANSFER_NONE || f->transfer.through_veneer || !f->position)
		return err;
	return follow_transfer(f, block);
}

static int run_pieces(struct follower *f, struct block *block, uint64_t cycles)
{
	uint64_t left = cycles;

	for (uint32_t i = 0; i < block->piece_count; i++) {
		const struct piece *piece = &block->pieces[i];
		bool stays = piece->position == f->position || f->transfer.through_veneer;
		int err = stays ? 0 : move_to(f, block, piece);

		if (unlikely(err))
			return err;
		stacks_spend(f->core, f->cost_is_instructions ?
					      piece->count :
					      block_share(block, piece, cycles, &left));
	}
	return 0;
}

static inline void depart(struct follower *f, struct block *block,
			  const struct instruction_range *range)
{
	unsigned int last = range->taken ? range->last : 0;

	if (unlikely(f->transfer.through_veneer))
		return;
	f->transfer.from = block;
	f->transfer.taken = range->taken;
	f->transfer.kind = last & INSN_LINK     ? TRANSFER_CALL :
			   last & INSN_RETURN   ? TRANSFER_RETURN :
			   last & INSN_INDIRECT ? TRANSFER_INDIRECT :
						  TRANSFER_NONE;
	f->leaving_exception = last & INSN_EXCEPTION_RETURN;
}

static inline int follow_block(struct follower *f, struct block *block,
			       const struct instruction_range *range)
{
	int err = arrive(f, block);

	if (likely(!err))
		err = run_pieces(f, block, range->cycles);
	depart(f, block, range);
	return err;
}

/* Returns the first range that needs more than counting. */
static inline const struct instruction_range *count_laps(struct follower *f,
							 const struct instruction_range *first,
							 const struct instruction_range *end)
{
	const struct instruction_range *range = f->cost_is_instructions ?
							laps_count(&f->laps, first, end, false) :
							laps_count(&f->laps, first, end, true);

	if (range != first)
		depart(f, f->laps.last->key.to, range - 1);
	return range;
}

/* Either follows the range, or learns how to count it. */
static inline int take_range(struct follower *f, const struct address_map *images,
			     const struct instruction_range *range, bool *learnt)
{
	struct block *block;
	int err = blocks_find(f->blocks, images, range, &block);

	if (!err && f->laps.last) {
		err = follower_learn_step(f, block, learnt);
		if (err || *learnt)
			return err;
		err = follower_settle_laps(f);
	}
	if (!err)
		err = follow_block(f, block, range);
	return err || !f->laps.table ? err : follower_begin_laps(f);
}

int follower_ranges(struct follower *f, const struct address_map *images,
		    const struct instruction_range *ranges, size_t count)
{
	const struct instruction_range *range = ranges, *end = ranges + count;
	int err = 0;

	while (likely(!err) && range < end) {
		bool learnt = false;

		if (f->laps.last)
			range = count_laps(f, range, end);
		if (range == end)
			break;
		if (likely(range->count))
			err = take_range(f, images, range, &learnt);
		range += !learnt;
	}
	return err;
}
