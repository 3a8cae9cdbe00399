/* The run-time filters. They are linked, and cost time, only if the firmware sets one. */
#include "fwtrace_internal.h"

#if FWTRACE

#define RANGES_MAX 4

struct range {
	uintptr_t start, end;
	bool include;
};

static struct filters {
	unsigned int depth;
	struct range ranges[RANGES_MAX];
	unsigned int range_count;
	uintptr_t start_at, stop_at;
	unsigned int stop_nesting; /* open calls of stop_at, which may be recursive */
	bool stopped;
#if FWTRACE_RING && !FWTRACE_SLOW_COSTS
	uint32_t noted_block; /* the last with a note that the hooks' cost is not measured */
#endif
} filters_of[FWTRACE_TRACED_CORES];

/* Whether a pointer to a function has the Thumb bit depends on where it came from. */
FWTRACE_INLINE uintptr_t code_address(uintptr_t function)
{
#ifdef __arm__
	function &= ~(uintptr_t)1;
#endif
	return function;
}

/* With -mfentry, the callee that the hook reports may follow an ENDBR and a prefix byte. */
FWTRACE_INLINE bool is_entry_of(uintptr_t callee, uintptr_t function)
{
	return FWTRACE_X86 ? function && callee - function <= 5 : callee == function;
}

FWTRACE_INLINE bool in_ranges(const struct filters *filters, uintptr_t address)
{
	bool any_include = false, included = false;

	for (unsigned int i = 0; i < filters->range_count; i++) {
		const struct range *range = &filters->ranges[i];
		bool inside = address >= range->start && address < range->end;

		if (inside && !range->include)
			return false;
		any_include |= range->include;
		included |= inside;
	}
	return included || !any_include;
}

FWTRACE_SKIP static bool passes(struct fwtrace_core *core, uintptr_t callee, bool entering)
{
	struct filters *filters = &filters_of[fwtrace_core_number()];

#if FWTRACE_RING && !FWTRACE_SLOW_COSTS
	/* Once in each block, since a flight recorder keeps only the last few. */
	if (filters->noted_block != core->recorder.head + 1) {
		fwtrace_note_unmeasured_hooks(core);
		filters->noted_block = core->recorder.head + 1;
	}
#endif
	callee = code_address(callee);
	if (!entering) {
		if (is_entry_of(callee, filters->stop_at) &&
		    (!filters->stop_nesting || !--filters->stop_nesting))
			filters->stopped = true;
		return false;
	}
	if (is_entry_of(callee, filters->stop_at))
		filters->stop_nesting++;
	if (is_entry_of(callee, filters->start_at))
		filters->stopped = false;
	if (filters->depth && fwtrace_depth(core) >= filters->depth)
		return false;
	return !filters->stopped && in_ranges(filters, callee);
}

/* Locks the core and turns filtering on. Returns NULL if the core is not tracing. */
FWTRACE_SKIP static struct filters *begin_change(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (!core)
		return NULL;

	struct filters *filters = &filters_of[fwtrace_core_number()];

	if (!core->filter) {
		filters->depth = filters->range_count = filters->stop_nesting = 0;
		filters->start_at = filters->stop_at = 0;
		filters->stopped = false;
		core->filter = passes;
	}
	return filters;
}

FWTRACE_SKIP void fwtrace_limit_depth(unsigned int depth)
{
	struct filters *filters = begin_change();

	if (filters) {
		filters->depth = depth;
		fwtrace_unlock(fwtrace_this_core());
	}
}

FWTRACE_SKIP static bool add_range(uintptr_t start, uintptr_t end, bool include)
{
	struct filters *filters = begin_change();

	if (!filters)
		return false;

	bool room = filters->range_count < RANGES_MAX;

	if (room) {
		struct range *range = &filters->ranges[filters->range_count++];

		range->start = code_address(start);
		range->end = code_address(end);
		range->include = include;
	}
	fwtrace_unlock(fwtrace_this_core());
	return room;
}

FWTRACE_SKIP bool fwtrace_include_range(uintptr_t start, uintptr_t end)
{
	return add_range(start, end, true);
}

FWTRACE_SKIP bool fwtrace_exclude_range(uintptr_t start, uintptr_t end)
{
	return add_range(start, end, false);
}

FWTRACE_SKIP void fwtrace_start_at(uintptr_t function)
{
	struct filters *filters = begin_change();

	if (filters) {
		filters->start_at = code_address(function);
		filters->stopped = function != 0;
		fwtrace_unlock(fwtrace_this_core());
	}
}

FWTRACE_SKIP void fwtrace_stop_at(uintptr_t function)
{
	struct filters *filters = begin_change();

	if (filters) {
		filters->stop_at = code_address(function);
		filters->stop_nesting = 0;
		fwtrace_unlock(fwtrace_this_core());
	}
}

FWTRACE_SKIP void fwtrace_clear_filters(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		core->filter = NULL;
		fwtrace_unlock(core);
	}
}

#endif
