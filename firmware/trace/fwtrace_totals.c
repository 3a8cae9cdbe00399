/*
 * Ring mode: adds up, for each function, the short calls that the threshold leaves out. The table
 * is a cache: an entry goes to the ring when its place is needed, and at each flush.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING_TOTALS

#define PLACES 8 /* where one function's entry may be */

/* A sum is stored once it reaches this, and no call adds more, so that it stays within 32 bits. */
#define SUM_LIMIT (1 << 30)

FWTRACE_SKIP static void store(struct fwtrace_core *core, struct fwtrace_totals *totals)
{
	uintptr_t callee = totals->callee, calls = totals->calls;
	uintptr_t total = fwtrace_fold_sign(totals->total), self = fwtrace_fold_sign(totals->self);

	fwtrace_clear(totals, totals + 1);
	fwtrace_append(core, total, self, FWTRACE_WIRE_NOTE_OPERANDS);
	core->paused++; /* keeps interrupts out from between the two */
	fwtrace_append(core, callee, calls, FWTRACE_WIRE_NOTE_SHORT_CALLS);
	core->paused--;
}

FWTRACE_INLINE bool is_within_limit(int32_t sum)
{
	return sum < SUM_LIMIT && sum > -SUM_LIMIT;
}

/* A function's entry. NULL if an entry had to be stored to make room for it. */
FWTRACE_SKIP static struct fwtrace_totals *find(struct fwtrace_core *core, uintptr_t callee)
{
	uint32_t first = (uint32_t)callee * 0x9e3779b1u >> 16;
	struct fwtrace_totals *best = NULL;

	for (uint32_t i = 0; i < PLACES; i++) {
		struct fwtrace_totals *totals = &core->totals[(first + i) % FWTRACE_RING_TOTALS];

		if (totals->callee == callee) {
			best = totals;
			break;
		}
		/* A free place is best, and after it the one that has been used least. */
		if (!best || (best->callee && (!totals->callee || totals->uses < best->uses)))
			best = totals;
	}
	if ((best->callee && best->callee != callee) || best->uses >= SUM_LIMIT ||
	    !is_within_limit(best->total) || !is_within_limit(best->self)) {
		store(core, best);
		return NULL;
	}
	best->callee = callee;
	best->uses++;
	return best;
}

FWTRACE_SKIP bool fwtrace_add_short_call(struct fwtrace_core *core, fwtrace_ticks elapsed,
					 fwtrace_ticks tracer_ticks)
{
	const struct fwtrace_call *call = core->top, *caller = NULL;
	bool is_recursive = false;

	if (core->stack.overflow || elapsed >= (SUM_LIMIT / FWTRACE_WIRE_COST_SCALE) + tracer_ticks)
		return false;
	for (const struct fwtrace_call *outer = call - 1; outer->callee; outer--) {
		if (outer->context & FWTRACE_HIDDEN)
			continue;
		caller = caller ? caller : outer;
		is_recursive |= outer->callee == call->callee;
	}

	/* With a coarse clock this may be negative. The errors cancel out in the sum. */
	int32_t cost = (int32_t)(elapsed - tracer_ticks) * FWTRACE_WIRE_COST_SCALE -
		       (int32_t)core->header[FWTRACE_WIRE_FIELD_EXIT_COST];
	struct fwtrace_totals *own = find(core, call->callee);
	struct fwtrace_totals *callers = own && caller ? find(core, caller->callee) : NULL;

	if (!own || (caller && !callers))
		return false;
	own->calls++;
	own->total += is_recursive ? 0 : cost;
	own->self += cost;
	if (callers)
		callers->self -= cost;
	return true;
}

FWTRACE_SKIP void fwtrace_store_totals(struct fwtrace_core *core)
{
	const struct fwtrace_recorder *recorder = &core->recorder;

	for (uint32_t i = 0; i < FWTRACE_RING_TOTALS; i++) {
		if (recorder->head - recorder->cursor.block >= fwtrace_block_count(core) / 2)
			fwtrace_send_ring(core, false, FWTRACE_READY_TO_FLUSH);
		if (core->totals[i].callee)
			store(core, &core->totals[i]);
		fwtrace_allow_interrupts(core);
	}
}

#endif
