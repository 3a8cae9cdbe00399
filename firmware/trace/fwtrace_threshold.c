/*
 * Ring mode: keeps only the calls that take at least a given time. An entry is pending until its
 * call has proved long enough, or until another event has to be stored after it.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_RING_MIN_NS

#define NS_PER_SECOND 1000000000u

FWTRACE_SKIP void fwtrace_store_pending(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	struct fwtrace_threshold *threshold = &core->threshold;
	fwtrace_ticks now = recorder->now, tracer_ticks = recorder->tracer_ticks;

	threshold->is_storing = true;
	for (const struct fwtrace_pending_entry *entry = core->pending; threshold->count; entry++) {
		recorder->now = entry->time;
		recorder->tracer_ticks = entry->tracer_ticks;
		fwtrace_append(core, entry->callee, entry->caller, entry->kind);
		core->calls++;
		threshold->count--;
	}
	threshold->is_storing = false;
	recorder->now = now;
	recorder->tracer_ticks = tracer_ticks;
}

FWTRACE_SKIP bool fwtrace_defer_entry(struct fwtrace_core *core, uintptr_t callee, uintptr_t caller,
				      uint32_t kind)
{
	struct fwtrace_threshold *threshold = &core->threshold;

	if (!threshold->ticks)
		return false;
	/* A 32-bit clock must not wrap between two stored events, however many calls are hidden. */
	if (FWTRACE_CLOCK_BITS != 64 && (core->recorder.now - core->last_clock) >> 30)
		fwtrace_append(core, 0, 0, FWTRACE_WIRE_NOTE_TIME);
	if (threshold->count == FWTRACE_STACK_DEPTH)
		fwtrace_store_pending(core);

	struct fwtrace_pending_entry *entry = &core->pending[threshold->count++];

	entry->callee = callee;
	entry->caller = caller;
	entry->kind = kind;
	entry->time = core->recorder.now;
	entry->tracer_ticks = core->recorder.tracer_ticks;
	return true;
}

FWTRACE_SKIP bool fwtrace_hide_call(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	struct fwtrace_threshold *threshold = &core->threshold;

	if (!threshold->count)
		return false;

	const struct fwtrace_pending_entry *entry = &core->pending[threshold->count - 1];
	fwtrace_ticks elapsed = recorder->now - entry->time;
	fwtrace_ticks tracer_ticks = recorder->tracer_ticks - entry->tracer_ticks;
	fwtrace_ticks overhead =
		tracer_ticks + core->header[FWTRACE_WIRE_FIELD_EXIT_COST] / FWTRACE_WIRE_COST_SCALE;

	if (elapsed > overhead && elapsed - overhead >= threshold->ticks)
		return false;
#if FWTRACE_RING_TOTALS
	if (!fwtrace_add_short_call(core, elapsed, tracer_ticks))
		return false;
#endif
	threshold->count--;
	threshold->hidden++;
	/* The host would have subtracted these for a call that it saw. */
	core->slow.owed += (int32_t)(core->header[FWTRACE_WIRE_FIELD_ENTER_COST] +
				     core->header[FWTRACE_WIRE_FIELD_EXIT_COST]);
	return true;
}

/* Rounds up. It works a bit at a time, since a 64-bit division would need a library. */
FWTRACE_INLINE fwtrace_ticks ticks_of(uint32_t ns, uint32_t hz)
{
	uint64_t ticks = 0, remainder = 0;

	for (uint32_t bit = 1u << 31; bit; bit >>= 1) {
		ticks += ticks;
		remainder += remainder + (ns & bit ? hz : 0);
		while (remainder >= NS_PER_SECOND) {
			remainder -= NS_PER_SECOND;
			ticks++;
			__asm__ volatile("" : : : "memory"); /* or this loop becomes a division */
		}
	}
	ticks += remainder != 0;
	return (fwtrace_ticks)ticks == ticks ? (fwtrace_ticks)ticks : ~(fwtrace_ticks)0;
}

FWTRACE_SKIP void fwtrace_apply_threshold(struct fwtrace_core *core, uint32_t ns)
{
	fwtrace_ticks ticks = ticks_of(ns, core->header[FWTRACE_WIRE_FIELD_RATE]);

	fwtrace_lock();
	core->threshold.ns = ns;
	core->threshold.ticks = ticks;
	fwtrace_note_threshold(core);
	fwtrace_unlock(core);
}

FWTRACE_SKIP bool fwtrace_set_min_ns(uint32_t ns)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (core)
		fwtrace_apply_threshold(core, ns);
	return core != NULL;
}

#endif
