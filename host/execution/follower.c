#include "execution/follower.h"

#include "execution/moves.h"

/* Room for a real frame and all that can be inlined in it. */
#define DEPTH_LIMIT (STACK_DEPTH_MAX - 2 * SOURCE_FRAMES_MAX)

static int assume(struct follower *f, const struct block *block, const struct position *position)
{
	struct function *function = position->real;
	int err = function ? 0 :
			     catalog_function_named(f->blocks->catalog, block->program, "<unknown>",
						    &function);

	return err ? err :
		     label_top(f, stacks_assume(f->core, function, 0), outermost(position),
			       ROLE_ASSUMED);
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

/* A call, or a tail call, from the top frame to `position` in `to`. */
static inline int enter(struct follower *f, struct block *from, struct block *to,
			const struct position *position, enum frame_role role)
{
	struct function *caller = stacks_top(f->core)->function;
	uint64_t return_address = role == ROLE_CALLED ? from->key.end : 0;
	const struct call *call = from->out.other == to ? from->out.call :
				  to->in.other == from  ? to->in.call :
							  NULL;

	if (unlikely(depth_of(f) >= DEPTH_LIMIT)) {
		int err = stacks_unwind(f->core, 0);

		if (!err)
			err = events_gap(
				f->core->stacks->events,
				&(struct gap){
					.cause = "a call stack too deep to follow, started afresh",
					.core = f->core });
		if (!err)
			err = label_top(f, stacks_assume(f->core, caller, 0),
					outermost(f->position), ROLE_ASSUMED);
		if (err)
			return err;
	}
	if (unlikely(to->start == STARTS_SPLIT_PART && caller == position->real))
		return label_top(f, stacks_assume(f->core, caller, return_address),
				 outermost(position), role);
	if (unlikely(!call || call->caller != caller ||
		     (position->real && call->callee != position->real))) {
		int err = describe_call(f, caller, from, to, position, &call);

		if (err)
			return err;
		from->out.other = to;
		to->in.other = from;
		from->out.call = to->in.call = call;
	}
	return label_top(f, stacks_enter(f->core, call, return_address), outermost(position), role);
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
		     label_top(f, stacks_enter(f->core, call, 0), outermost(position),
			       ROLE_ASSUMED);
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
	const struct position *position = block->pieces[0].position;
	enum transfer_kind kind = f->transfer.kind;
	bool same_function = position->real == f->position->real;

	if (kind == TRANSFER_CALL) {
		/* Thumb code uses BL for far jumps, and any code may use it to read the PC. */
		bool is_jump = block->start == STARTS_INSIDE && same_function &&
			       (position->real || block->key.start == f->transfer.from->key.end);

		return is_jump ? 0 : enter(f, f->transfer.from, block, position, ROLE_CALLED);
	}

	size_t first = returning_depth(f);

	if (frames_of(f)[first].tag == block->key.start && frames_of(f)[first].role == ROLE_CALLED)
		return leave_down_to(f, first);
	if (kind == TRANSFER_INDIRECT &&
	    (same_function || block->start != STARTS_INSIDE || !position->real))
		return 0;
	return follower_land_unexpectedly(f, block);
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
	return label_top(f, err, position, ROLE_INLINED);
}

/* Within the top real frame. Copies deeper than `entered_below` count as called `times` times. */
static int move_inline(struct follower *f, const struct position *position,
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
	return err ? err : move_inline(f, piece->position, piece->entered_below, 1);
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

static inline int pay(struct follower *f, const struct position *position)
{
	int err = 0;

	if (position->owed_calls && position_shared(position, f->position) == position)
		err = move_inline(f, position->parent, 0, 0);
	if (!err && position != f->position)
		err = move_inline(f, position, position->depth - 1, position->owed_calls);
	stacks_spend(f->core, position->owed_cost);
	return err;
}

/* Gives the positions what they are owed, and ends up where the thread's last block did. */
static inline int settle_laps(struct follower *f)
{
	int err = 0;

	laps_add_steps(&f->laps, !f->cost_is_instructions);
	if (!f->laps.positions)
		return 0;
	for (struct position *position = f->laps.positions; position;
	     position = position->next_owed) {
		if (likely(!err))
			err = pay(f, position);
		position->is_owed = false;
		position->owed_cost = position->owed_calls = 0;
	}
	f->laps.positions = NULL;

	const struct position *last = block_last_position(f->transfer.from);

	return err || last == f->position || f->transfer.kind == TRANSFER_RETURN ?
		       err :
		       move_inline(f, last, 0, 0);
}

/* The step by which the thread goes on, if it needs no more than counting. */
static inline struct step *next_step(const struct follower *f, const struct address_map *images)
{
	const struct transfer *transfer = &f->transfer;
	bool plain = f->counts_laps && transfer->from && transfer->kind == TRANSFER_NONE &&
		     !transfer->through_veneer && !f->leaving_exception &&
		     transfer->from->key.images == images &&
		     (f->laps.positions || f->position == block_last_position(transfer->from));

	return plain ? &transfer->from->steps[transfer->taken] : NULL;
}

static inline void depart(struct follower *f, struct block *block, const struct flow_range *range)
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

/* `step` is the one that led here, if it can be learnt. */
static inline int follow_range(struct follower *f, const struct address_map *images,
			       const struct flow_range *range, struct step *step)
{
	const uint64_t cycles = range->cycles;
	struct block *block;
	int err = blocks_find(f->blocks, images, range, &block);

	if (unlikely(err))
		return err;

	const struct function *real = block->pieces[0].position->real;

	if (step && block->in_one_function && real == f->position->real)
		*step = (struct step){
			.start = range->start, .end = range->end, .to = block, .from = step->from
		};
	err = arrive(f, block);
	if (unlikely(err))
		return err;
	if (f->counts_laps && block->in_one_function && f->position && real == f->position->real)
		laps_add(&f->laps, f->position, block, 1, f->cost_is_instructions ? NULL : &cycles);
	else
		err = run_pieces(f, block, cycles);
	depart(f, block, range);
	return err;
}

int follower_ranges(struct follower *f, const struct address_map *images,
		    const struct flow_range *ranges, size_t count)
{
	for (const struct flow_range *range = ranges, *end = ranges + count;; range++) {
		struct step *step = next_step(f, images);
		const struct flow_range *first = range;

		if (step)
			range = laps_count(&f->laps, &step, range, end);
		if (range != first) {
			depart(f, step->from, range - 1);
			if (f->transfer.kind != TRANSFER_NONE || f->leaving_exception)
				step = NULL;
		}

		int err = settle_laps(f);

		if (likely(!err && range < end && range->count))
			err = follow_range(f, images, range, step);
		if (unlikely(err) || range == end)
			return err;
	}
}
