#include "profile/profile.h"

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct console_item *record)
{
	struct profile *profile = ctx;

	(void)record;
	if (unlikely(!array_reserve(&profile->calls, (size_t)call->id + 1)))
		return ERR_MEMORY;
	profile->calls.items[call->id].count += count;
	return 0;
}

static int on_leave(void *ctx, struct frame *frame)
{
	struct profile *profile = ctx;
	const struct call *call = frame->call ? frame->call : frame->resumed;
	uint64_t total = frame->recursive ? 0 : frame->total;

	if (unlikely(!array_reserve(&profile->functions, (size_t)frame->function->id + 1)))
		return ERR_MEMORY;

	struct function_cost *function = &profile->functions.items[frame->function->id];

	function->seen = true;
	function->self += frame->self;
	function->total += total;
	if (!call)
		return 0;
	durations_merge(&function->whole, frame_durations(frame));
	if (unlikely(on_counted(ctx, call, frame->calls, NULL)))
		return ERR_MEMORY;
	profile->calls.items[call->id].self += frame->self;
	profile->calls.items[call->id].total += total;
	return 0;
}

struct event_sink profile_sink(struct profile *profile)
{
	return (struct event_sink){
		.ctx = profile, .counted = on_counted, .leave = on_leave, .totals_only = true
	};
}

int profile_finish(struct profile *profile, const struct events *events)
{
	const struct catalog *catalog = events->catalog;

	if (!array_reserve(&profile->functions, catalog->functions.count) ||
	    !array_reserve(&profile->calls, catalog->calls.count))
		return ERR_MEMORY;
	profile->catalog = catalog;
	profile->unit = events->unit;
	profile->functions.count = catalog->functions.count;
	profile->calls.count = catalog->calls.count;
	for (size_t i = 0; i < catalog->calls.count; i++) {
		const struct call *call = catalog->calls.items[i];
		uint64_t count = profile->calls.items[i].count;

		profile->functions.items[call->caller->id].seen |= count != 0;
		profile->functions.items[call->callee->id].seen |= count != 0;
		profile->functions.items[call->callee->id].calls += count;
		profile->all_calls += count;
	}
	for (size_t i = 0; i < catalog->functions.count; i++)
		profile->all_cost += profile->functions.items[i].self;
	return 0;
}

void profile_free(struct profile *profile)
{
	free(profile->functions.items);
	free(profile->calls.items);
	*profile = (struct profile){ 0 };
}
