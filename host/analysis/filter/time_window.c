#include "analysis/filter/time_window.h"

int window_open_frames(struct filter *filter, struct mirrored_core *core, size_t count)
{
	struct mirrored_track *track = core->running;
	int err = 0;

	while (!err && track->frames_seen < count) {
		const struct stack_frame *frame =
			&track->original->frames.items[track->frames_seen++];
		const struct call *call = frame->call ? frame->call : frame->resumed;

		if (!(filter_match_of(filter, frame) & MATCH_KEPT))
			continue;
		filter->passed_any = true;
		err = !call          ? stacks_assume(&core->core, frame->function) :
		      frame->inlined ? stacks_enter_inlined(&core->core, call, 0) :
				       stacks_reenter(&core->core, call);
	}
	return err;
}

static int cut_frames(struct track *track)
{
	struct mirrored_track *mirrored = (struct mirrored_track *)track;
	int err = 0;

	mirrored->frames_seen = 0;
	while (!err && track->frames.count)
		err = mirror_leave(mirrored, NULL);
	return err;
}

/* Interrupts end before what they interrupted. */
int window_close(struct filter *filter, struct mirrored_core *core)
{
	int err = window_shows(filter, core) ? SINK_CALL(filter->events.sink, broken, &core->core) :
					       0;

	if (!err)
		err = cut_frames(core->core.current);
	core->inside = false;
	for (size_t i = core->core.interrupted.count; !err && i--;)
		err = cut_frames(core->core.interrupted.items[i]);
	for (size_t i = 0; !err && i < filter->mirror.tracks.count; i++)
		if (filter->mirror.tracks.items[i]->core == &core->core)
			err = cut_frames(filter->mirror.tracks.items[i]);
	return err;
}

int window_advance(struct filter *filter, struct mirrored_core *core, enum sync_reason reason)
{
	const struct selection *selection = filter->selection;
	struct mirrored_track *track = core->running;
	uint64_t from = selection->from.value;
	uint64_t to = selection->to.given ? selection->to.value : UINT64_MAX;
	uint64_t before = core->time_seen, now = core->original->now - core->origin;
	uint64_t spent = track->original->spent - track->spent_seen;
	uint64_t start = MAX(before, from), end = MIN(now, to);
	bool begun = now > from || (now == from && (reason != SYNC_AT_RETURN || core->inside));
	bool over = now > to || (now == to && reason != SYNC_AT_RETURN);

	core->time_seen = now;
	track->spent_seen += spent;
	filter->end = MAX(filter->end, now);
	if (!begun || (before >= to && !core->inside) || (selection->span && !core->open_spans))
		return 0;
	core->inside = true;
	core->core.now = core->origin + start;

	int err = window_open_frames(filter, core,
				     track->original->frames.count - (reason == SYNC_AT_ENTRY));

	if (end - start != now - before)
		spent = (uint64_t)((long double)spent * (end - start) / (now - before));
	if (likely(!filter_is_in_other_stage(filter)))
		track->track.spent += spent;
	core->core.now = core->origin + end;
	return !err && over ? window_close(filter, core) : err;
}

void window_follow_track(struct mirrored_core *core)
{
	core->running = (struct mirrored_track *)core->core.current;
	core->running->spent_seen = core->running->original->spent;
}

int window_sync_core(struct filter *filter, const struct core *original, enum sync_reason reason)
{
	struct mirrored_core *core = filter->latest;

	if (unlikely(!core || core->original != original))
		core = mirror_core(&filter->mirror, original);
	if (!core)
		return ERR_MEMORY;
	if (unlikely(!core->running))
		window_follow_track(core);
	filter->latest = core;
	return window_advance(filter, core, reason);
}

void filter_next_capture(struct filter *filter)
{
	for (size_t i = 0; i < filter->mirror.cores.count; i++) {
		struct mirrored_core *core = (struct mirrored_core *)filter->mirror.cores.items[i];

		core->origin = core->original->now;
		core->time_seen = core->open_spans = 0;
		core->inside = core->passed_ranges = false;
		window_follow_track(core);
	}
	filter->latest = NULL;
}
