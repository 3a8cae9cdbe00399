#include "analysis/profile/recent.h"

static void add(struct activity *sum, struct activity more)
{
	sum->self += more.self;
	sum->total += more.total;
	sum->calls += more.calls;
}

static struct activity since(struct activity now, struct activity then)
{
	return (struct activity){ now.self - MIN(now.self, then.self),
				  now.total - MIN(now.total, then.total),
				  now.calls - MIN(now.calls, then.calls) };
}

static bool is_idle(struct activity activity)
{
	return !activity.self && !activity.total && !activity.calls;
}

struct activity recent_activity(const struct recent_row *row, bool whole_run)
{
	return whole_run ? row->now : since(row->now, row->at_window);
}

/* A task may be renamed, and so may a function when another of the same name turns up. */
static int set_row(struct recent *recent, enum recent_kind kind, size_t id, const char *name,
		   struct activity now)
{
	if (is_idle(now))
		return 0;
	if (!array_reserve(&recent->rows[kind], id + 1))
		return ERR_MEMORY;

	struct recent_row *row = &recent->rows[kind].items[id];

	recent->rows[kind].count = MAX(recent->rows[kind].count, id + 1);
	row->now = now;
	if (row->name && !strcmp(row->name, name))
		return 0;
	free(row->name);
	row->name = strdup(name);
	return row->name ? 0 : ERR_MEMORY;
}

/* A profile takes a stack frame when it is left, which that of a main loop never is. */
static void add_open_frames(struct activity *functions, const struct track *track)
{
	for (size_t depth = 0; depth < track->frames.count; depth++) {
		const struct stack_frame *frame = &track->frames.items[depth];

		add(&functions[frame->function->id],
		    (struct activity){ open_frame_self(frame),
				       frame->recursive ? 0 : track->spent - frame->spent_before,
				       frame->calls });
	}
}

static int update_functions(struct recent *recent, const struct profile *profile,
			    const struct stacks *stacks)
{
	const struct catalog *catalog = stacks->events->catalog;
	size_t count = catalog->functions.count;
	int err = 0;

	if (!array_reserve(&recent->scratch, count))
		return ERR_MEMORY;

	struct activity *functions = recent->scratch.items;

	for (size_t id = 0; id < count; id++) {
		const struct function_cost *cost =
			id < profile->functions.capacity ? &profile->functions.items[id] : NULL;

		functions[id] = cost ? (struct activity){ cost->self, cost->total, 0 } :
				       (struct activity){ 0 };
	}
	for (size_t id = 0; id < MIN(catalog->calls.count, profile->calls.capacity); id++)
		functions[catalog->calls.items[id]->callee->id].calls +=
			profile->calls.items[id].count;
	for (size_t i = 0; i < stacks->tracks.count; i++)
		add_open_frames(functions, stacks->tracks.items[i]);
	for (size_t id = 0; !err && id < count; id++)
		err = set_row(recent, RECENT_FUNCTION, id, catalog->functions.items[id]->name,
			      functions[id]);
	return err;
}

int recent_update(struct recent *recent, const struct profile *profile, const struct stacks *stacks,
		  const struct losses *losses)
{
	int err = update_functions(recent, profile, stacks);

	recent->unit = stacks->events->unit;
	for (size_t i = 0; !err && i < stacks->tracks.count; i++) {
		const struct track *track = stacks->tracks.items[i];

		err = set_row(recent, RECENT_TRACK, i, track->name,
			      (struct activity){ .self = track->spent });
		if (!err && track->spent)
			recent->rows[RECENT_TRACK].items[i].is_interrupt =
				track->kind == TRACK_INTERRUPT;
	}
	for (enum gap_cause cause = 0; !err && cause < GAP_CAUSE_COUNT; cause++)
		err = set_row(recent, RECENT_LOSS, cause, gap_cause_text(cause),
			      (struct activity){ .calls = losses->of[cause].gaps });
	return err;
}

static void drop_oldest_interval(struct recent *recent)
{
	struct recent_interval *oldest = recent->intervals.items;

	for (size_t i = 0; i < oldest->changes.count; i++) {
		const struct recent_change *change = &oldest->changes.items[i];

		add(&recent->rows[change->kind].items[change->id].at_window, change->gain);
	}
	free(oldest->changes.items);
	memmove(oldest, oldest + 1, --recent->intervals.count * sizeof(*oldest));
}

int recent_end_interval(struct recent *recent, size_t window)
{
	if (!array_push(&recent->intervals, (struct recent_interval){ 0 }))
		return ERR_MEMORY;

	struct recent_interval *interval = &recent->intervals.items[recent->intervals.count - 1];

	for (enum recent_kind kind = 0; kind < RECENT_KINDS; kind++) {
		for (uint32_t id = 0; id < recent->rows[kind].count; id++) {
			struct recent_row *row = &recent->rows[kind].items[id];
			const struct recent_change change = { kind, id,
							      since(row->now, row->at_interval) };

			if (!is_idle(change.gain) && !array_push(&interval->changes, change))
				return ERR_MEMORY;
			add(&row->at_interval, change.gain);
		}
	}
	while (recent->intervals.count > window)
		drop_oldest_interval(recent);
	return 0;
}

void recent_free(struct recent *recent)
{
	for (enum recent_kind kind = 0; kind < RECENT_KINDS; kind++) {
		for (size_t id = 0; id < recent->rows[kind].count; id++)
			free(recent->rows[kind].items[id].name);
		free(recent->rows[kind].items);
	}
	for (size_t i = 0; i < recent->intervals.count; i++)
		free(recent->intervals.items[i].changes.items);
	free(recent->intervals.items);
	free(recent->scratch.items);
}
