/* The part of the follower that finds out which steps need no more than counting. See laps.h. */
#include "base/util.h"
#include "decode/callstack/moves.h"

/*
 * A call is counted only once it has proved hot, by being this many of the plain path's last
 * HOT_WINDOW blocks. In a large program most chains of calls are rare: their steps would take
 * longer to learn than to follow, and would push the others out of the processor's cache.
 */
#define CALLS_UNTIL_HOT SMALLER_IF_FUZZING(32, 2)
#define HOT_WINDOW      1024

#define COUNTING_DEPTH_LIMIT (FOLLOWED_DEPTH_MAX - LAP_DEPTH_MAX * SOURCE_FRAMES_MAX)

static int no_memory(const struct follower *f)
{
	return diag_no_memory(f->blocks->catalog->diag);
}

static int find_first_step(struct follower *f, struct function *function, struct block *block)
{
	const struct activation first = { .key = { .core = f->core, .function = function } };
	struct step wanted = { .key.to = block };

	wanted.key.left = wanted.entered = lap_table_activation(f->laps.table, &first);
	if (!wanted.entered)
		return no_memory(f);
	block->first_step = lap_table_known_step(f->laps.table, &wanted.key);
	if (!block->first_step)
		block->first_step = lap_table_add_step(f->laps.table, &wanted);
	return block->first_step ? 0 : no_memory(f);
}

int follower_begin_laps(struct follower *f)
{
	struct block *block = f->transfer.from;

	if (f->transfer.through_veneer || f->leaving_exception ||
	    f->transfer.kind == TRANSFER_RETURN || depth_of(f) >= COUNTING_DEPTH_LIMIT)
		return 0;

	struct function *function = (stacks_top(f->core) - f->position->depth)->function;
	const struct step *known = block->first_step;
	bool fits = known && known->entered->key.function == function &&
		    known->entered->key.core == f->core;
	int err = fits ? 0 : find_first_step(f, function, block);

	f->laps.beginnings++;
	f->laps.last = block->first_step;
	f->laps.taken = f->transfer.taken;
	f->laps.first_return_address = return_address_of(f, returning_depth(f));
	return err;
}

/* The first of a chain of tail calls, which all return together. */
static struct activation *returning(struct activation *activation)
{
	while (activation->key.caller && !activation->key.return_address)
		activation = activation->key.caller;
	return activation;
}

/* Jumps in a circle are left to the plain path, as are any that involve the first frame. */
static bool may_count_tail_call(struct activation *from, const struct function *target)
{
	const struct activation *caller = returning(from)->key.caller;

	for (; caller && from != caller; from = from->key.caller)
		if (from->key.function == target)
			return false;
	return caller;
}

static int learn_call(struct follower *f, struct step *step, uint64_t return_address)
{
	const struct position *site = step->before, *position = step->key.to->pieces[0].position;
	struct activation *caller = step->key.left;
	struct activation callee = {
		.key = { f->core, caller, NULL, site, position->real, return_address },
		.start = outermost(position),
		.depth = caller->depth + 1,
	};
	int err = follower_find_call(f, site->real ? site->function : caller->key.function,
				     f->transfer.from, step->key.to, position, &callee.key.call);

	if (err)
		return err;
	if (callee.key.call)
		callee.key.function = callee.key.call->callee;
	step->kind = STEP_CALLS;
	step->before = callee.start;
	step->entered = lap_table_activation(f->laps.table, &callee);
	return step->entered ? 0 : no_memory(f);
}

static bool is_hot(const struct laps *laps)
{
	struct step *last = laps->last;

	if (last->calls_followed < CALLS_UNTIL_HOT) {
		if (laps->beginnings - last->counting_since > HOT_WINDOW) {
			last->counting_since = laps->beginnings;
			last->calls_followed = 0;
		}
		last->calls_followed++;
	}
	return last->calls_followed == CALLS_UNTIL_HOT && last->entered->depth < LAP_DEPTH_MAX;
}

/* Fills in what the step does, but for a call's callee. False if it cannot be counted. */
static bool describe_step(struct follower *f, struct step *step, uint64_t *return_address)
{
	const struct function *target = step->key.to->pieces[0].position->real;
	const struct activation *frame = returning(step->key.left);
	uint64_t returns_to =
		frame->key.caller ? frame->key.return_address : f->laps.first_return_address;

	switch (classify_arrival(&f->transfer, step->before->real, returns_to, step->key.to)) {
	case ARRIVAL_JUMP:
		if (target == step->before->real) {
			bool unsure = !frame->key.caller && f->transfer.kind == TRANSFER_INDIRECT;

			step->kind = unsure ? STEP_MAY_RETURN : STEP_STAYS;
			return true;
		}
		step->kind = STEP_CALLS;
		return may_count_tail_call(step->key.left, target) && is_hot(&f->laps);
	case ARRIVAL_CALL:
		step->kind = STEP_CALLS;
		*return_address = f->transfer.from->key.end;
		return *return_address && is_hot(&f->laps);
	case ARRIVAL_RETURN:
		step->kind = STEP_RETURNS;
		step->entered = frame->key.caller;
		step->before = frame->key.site;
		return step->entered && step->before->real == target;
	default:
		return false;
	}
}

int follower_learn_step(struct follower *f, struct block *block, bool *learnt)
{
	struct laps *laps = &f->laps;
	struct activation *current = laps->last->entered;
	struct step wanted = { .key = { current, f->transfer.from, block, laps->taken,
					f->transfer.kind },
			       .entered = current,
			       .before = block_last_position(f->transfer.from) };
	uint64_t return_address = 0;

	*learnt = block->in_one_function && !f->leaving_exception &&
		  describe_step(f, &wanted, &return_address);
	if (!*learnt)
		return 0;

	struct step *step = block->last_step;

	if (!step || memcmp(&step->key, &wanted.key, sizeof(wanted.key)))
		step = lap_table_known_step(laps->table, &wanted.key);

	if (!step) {
		int err = wanted.kind == STEP_CALLS ? learn_call(f, &wanted, return_address) : 0;

		if (err)
			return err;
		step = lap_table_add_step(laps->table, &wanted);
		if (!step)
			return no_memory(f);
	}
	laps->last->next[laps->taken] = block->last_step = step;
	return 0;
}
