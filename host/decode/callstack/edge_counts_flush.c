/* The part of the follower that turns counted steps into frames. See laps.h. */
#include "decode/callstack/moves.h"

/* The positions that are owed something, in the order in which they were come to. */
struct debts {
	struct position *first, *last;
};

static struct position *owe(struct debts *debts, const struct position *position)
{
	struct position *owed = (struct position *)position;

	if (!owed->is_owed) {
		owed->is_owed = true;
		owed->next_owed = NULL;
		*(debts->first ? &debts->last->next_owed : &debts->first) = owed;
		debts->last = owed;
	}
	return owed;
}

static void owe_for_step(struct debts *debts, struct step *step, bool in_cycles)
{
	const struct block *block = step->key.to;
	const struct position *before = step->before;
	uint64_t left = step->cycles;

	for (uint32_t i = 0; i < block->piece_count; i++) {
		const struct piece *piece = &block->pieces[i];
		const struct position *position = piece->position;

		owe(debts, position)->owed_cost +=
			in_cycles ? block_share(block, piece, step->cycles, &left) :
				    step->times * piece->count;
		if (position->depth > piece->entered_below) {
			unsigned int open =
				MAX(position_shared(before, position)->depth, piece->entered_below);

			for (; position->depth > open; position = position->parent)
				owe(debts, position)->owed_calls += step->times;
		}
		before = piece->position;
	}
	step->times = step->cycles = 0;
}

/* Within the top real frame, counting no call. */
static int go_to(struct follower *f, const struct position *position)
{
	return position == f->position ? 0 : follower_move_inline(f, position, 0, 0);
}

static int pay_position(struct follower *f, const struct position *position)
{
	int err = 0;

	if (position->owed_calls && position_shared(position, f->position) == position)
		err = go_to(f, position->parent);
	if (!err && position != f->position)
		err = follower_move_inline(f, position, position->depth - 1, position->owed_calls);
	stacks_spend(f->core, position->owed_cost);
	return err;
}

static int pay_debts(struct follower *f, struct debts *debts)
{
	int err = 0;

	for (struct position *owed = debts->first; owed; owed = owed->next_owed) {
		if (likely(!err))
			err = pay_position(f, owed);
		owed->is_owed = false;
		owed->owed_cost = owed->owed_calls = 0;
	}
	debts->first = NULL;
	return err;
}

/* For all its calls that have returned; or, with no `durations`, for the one that is running. */
static int open_frame(struct follower *f, const struct activation *activation,
		      const struct durations *durations)
{
	const struct activation_key *key = &activation->key;
	int err = go_to(f, key->site);

	if (err)
		return err;
	if (!key->call)
		err = stacks_assume(f->core, key->function);
	else if (durations)
		err = stacks_enter_many(f->core, key->call, durations->count);
	else
		err = stacks_enter(f->core, key->call);
	return label_top(f, err, activation->start,
			 key->return_address ? ROLE_CALLED : ROLE_TAIL_CALLED, key->return_address);
}

static int pay_activation(struct follower *f, struct activation *activation, struct step *entry);

static int pay_call(struct follower *f, struct step *call)
{
	struct activation *callee = call->entered;
	int err = open_frame(f, callee, &callee->durations);
	size_t depth = depth_of(f) - 1;

	if (!err)
		err = pay_activation(f, callee, call);
	if (!err)
		err = stacks_unwind(f->core, depth + 1);
	if (!err)
		err = stacks_close(f->core->current, false, &callee->durations);
	f->position = states_of(f)[depth - 1].position;
	callee->durations = (struct durations){ 0 };
	return err;
}

/* Its frame is the top real one. This and reopen() recurse LAP_DEPTH_MAX deep at most. */
static int pay_activation(struct follower *f, struct activation *activation, struct step *entry)
{
	struct debts debts = { 0 };
	bool in_cycles = !f->cost_is_instructions;
	uint64_t unlisted = activation->spent;
	int err = 0;

	if (entry)
		owe_for_step(&debts, entry, in_cycles);
	for (struct step *step = activation->first_counted; !err && step;
	     step = step->next_counted) {
		if (step->kind != STEP_CALLS) {
			unlisted -= in_cycles ? step->cycles : step->times * step->instructions;
			owe_for_step(&debts, step, in_cycles);
			continue;
		}
		err = pay_debts(f, &debts);
		if (!err)
			err = pay_call(f, step);
	}
	if (!err && unlisted)
		owe(&debts, outermost(f->position))->owed_cost += unlisted;
	activation->first_counted = NULL;
	activation->spent = 0;
	return err ? err : pay_debts(f, &debts);
}

/* Pays from the first frame down, and then opens the calls that are still running. */
static int reopen(struct follower *f, struct activation *activation)
{
	if (!activation->key.caller)
		return pay_activation(f, activation, NULL);

	int err = reopen(f, activation->key.caller);

	if (!err)
		err = open_frame(f, activation, NULL);
	if (!err)
		states_of(f)[depth_of(f) - 1].earlier_cost = f->laps.spent - activation->entered_at;
	return err;
}

int follower_settle_laps(struct follower *f)
{
	const struct step *last = f->laps.last;

	if (!last)
		return 0;
	f->laps.last = NULL;
	laps_charge(&f->laps, last->entered, f->laps.spent);

	int err = reopen(f, last->entered);

	return err ? err : go_to(f, block_last_position(last->key.to));
}
