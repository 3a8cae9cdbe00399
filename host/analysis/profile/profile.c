#include "analysis/profile/profile.h"

#define UNMERGED_MIN 4096

/* The cost of an unknown stack frame, up to the crash whose backtrace identified its function. */
struct identified_cost {
	const struct function *unknown, *function;
	uint64_t self, total;
	bool recursive;
};

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct profile *profile = ctx;

	(void)record;
	if (unlikely(!array_reserve(&profile->calls, (size_t)call->id + 1)))
		return ERR_MEMORY;
	profile->calls.items[call->id].count += count;
	return 0;
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct profile *profile = ctx;
	const struct call *call = frame->call ? frame->call : frame->resumed;
	uint64_t total = frame->recursive ? 0 : frame->total;

	if (unlikely(!array_reserve(&profile->functions, (size_t)frame->function->id + 1)))
		return ERR_MEMORY;

	struct function_cost *function = &profile->functions.items[frame->function->id];

	function->seen = true;
	function->inlined |= frame->inlined;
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

uint64_t open_frame_self(const struct stack_frame *frame)
{
	const struct track *track = frame->track;
	bool has_child = frame->depth + 1 < track->frames.count;
	uint64_t own_until = has_child ? frame[1].spent_before : track->spent;

	return own_until - frame->spent_before - frame->spent_in_children;
}

static bool add_identified_cost(struct profile *profile, const struct stack_frame *frame,
				const struct function *function)
{
	return array_push(
		&profile->identified,
		(struct identified_cost){ .unknown = frame->function,
					  .function = function,
					  .self = open_frame_self(frame),
					  .total = frame->track->spent - frame->spent_before,
					  .recursive = frame->recursive });
}

static int by_place(const void *left, const void *right)
{
	const struct pc_sample *a = left, *b = right;

	return COMPARE(a->program->id, b->program->id) ?: COMPARE(a->address, b->address);
}

static void add_samples(struct sample_count *sum, const struct sample_count *more)
{
	sum->count += more->count;
}

/* Merging whenever the list has doubled keeps it to the size of the code. */
static int count_sample(struct profile *profile, struct pc_sample sample)
{
	if (profile->histogram.count > 2 * profile->histogram_merged + UNMERGED_MIN) {
		array_merge(&profile->histogram, by_place, add_samples);
		profile->histogram_merged = profile->histogram.count;
	}
	return array_push(&profile->histogram, (struct sample_count){ sample, 1 }) ? 0 : ERR_MEMORY;
}

static int on_point(void *ctx, const struct point *point)
{
	if (point->kind == POINT_SAMPLE)
		return count_sample(ctx, point->sample);
	if (point->kind != POINT_CRASH)
		return 0;

	struct profile *profile = ctx;
	const struct crash *crash = &point->crash;
	const struct stack_frame *unknown = crash_unknown_frame(point);

	if (unknown && !add_identified_cost(profile, unknown, crash->unknown_function))
		return ERR_MEMORY;
	for (size_t i = 0; i < crash->depth; i++) {
		if (!array_reserve(&profile->calls, (size_t)crash->stack[i]->id + 1))
			return ERR_MEMORY;
		profile->calls.items[crash->stack[i]->id].open_at_crash = true;
	}
	if (!crash->function)
		return 0;
	if (!array_reserve(&profile->functions, (size_t)crash->function->id + 1))
		return ERR_MEMORY;
	profile->functions.items[crash->function->id].crashed = true;
	return 0;
}

struct event_sink profile_sink(struct profile *profile)
{
	return (struct event_sink){ .ctx = profile,
				    .counted = on_counted,
				    .leave = on_leave,
				    .point = on_point,
				    .totals_only = true };
}

static int on_short_calls(void *ctx, const struct short_calls *calls)
{
	struct profile *profile = ctx;

	if (!array_reserve(&profile->short_calls, (size_t)calls->function->id + 1))
		return ERR_MEMORY;

	struct short_calls *sum = &profile->short_calls.items[calls->function->id];

	*sum = (struct short_calls){ calls->function, sum->count + calls->count,
				     sum->total + calls->total, sum->self + calls->self };
	return 0;
}

struct event_sink profile_flat_sink(struct profile *profile)
{
	struct event_sink sink = profile_sink(profile);

	sink.short_calls = on_short_calls;
	return sink;
}

/* The firmware and the host round differently, which must not make a cost negative. */
static uint64_t adjusted(uint64_t cost, double change)
{
	return (uint64_t)MIN(MAX((double)cost + change + 0.5, 0), 0x1p62);
}

static void add_short_calls(struct profile *profile, const struct short_calls *sum)
{
	struct function_cost *cost = &profile->functions.items[sum->function->id];

	cost->has_short_calls = sum->count;
	cost->seen |= cost->has_short_calls;
	cost->calls += sum->count;
	cost->self = adjusted(cost->self, sum->self);
	cost->total = MAX(adjusted(cost->total, sum->total), cost->self);
	profile->all_calls += sum->count;
}

static void move_identified_cost(struct profile *profile, const struct identified_cost *cost)
{
	struct function_cost *from = &profile->functions.items[cost->unknown->id];
	struct function_cost *to = &profile->functions.items[cost->function->id];

	from->self -= cost->self;
	from->total -= cost->recursive ? 0 : cost->total;
	from->seen = from->total != 0;
	to->seen = true;
	to->self += cost->self;
	/* The function's other calls may have been nested in this one, and must not count twice. */
	to->total = to->calls ? MAX(to->total + cost->self, cost->total) : to->total + cost->total;
}

int profile_finish(struct profile *profile, const struct events *events)
{
	const struct catalog *catalog = events->catalog;

	if (!array_reserve(&profile->functions, catalog->functions.count) ||
	    !array_reserve(&profile->calls, catalog->calls.count))
		return ERR_MEMORY;
	array_merge(&profile->histogram, by_place, add_samples);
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
	for (size_t i = 0; i < profile->identified.count; i++)
		move_identified_cost(profile, &profile->identified.items[i]);
	for (size_t i = 0; i < profile->short_calls.capacity; i++)
		if (profile->short_calls.items[i].function)
			add_short_calls(profile, &profile->short_calls.items[i]);
	for (size_t i = 0; i < catalog->functions.count; i++)
		profile->all_cost += profile->functions.items[i].self;
	return 0;
}

void profile_free(struct profile *profile)
{
	free(profile->functions.items);
	free(profile->calls.items);
	free(profile->short_calls.items);
	free(profile->histogram.items);
	free(profile->identified.items);
	*profile = (struct profile){ 0 };
}
