#include "analysis/filter/filter.h"

#include "analysis/filter/time_window.h"
#include "model/requirements.h"
#include "model/unknown.h"

void filter_init(struct filter *filter, struct selection *selection, const struct events *source,
		 const struct event_sink *next)
{
	*filter = (struct filter){
		.selection = selection,
		.source = source,
		.events = { .sink = next, .catalog = source->catalog, .diag = source->diag },
		.mirror = { .events = &filter->events },
		.is_timed = selection->from.given || selection->to.given || selection->span,
	};
	verdicts_init(&filter->verdicts, selection);
}

void filter_free(struct filter *filter)
{
	stacks_free(&filter->mirror);
	events_free(&filter->events);
	verdicts_free(&filter->verdicts);
}

static int check_unit(struct filter *filter)
{
	const struct selection *selection = filter->selection;
	const struct events *source = filter->source;

	filter->unit_checked = true;
	if (filter->is_timed && !source->unit)
		return fail_without_time(source, selection->span       ? "--span" :
						 selection->from.given ? "--from" :
									 "--to");
	if ((selection->from.is_time || selection->to.is_time) && source->unit != UNIT_NANOSECONDS)
		return diag_fail(
			source->diag, ERR_EMPTY,
			"%s: counts %s, not seconds: give --from and --to as plain numbers, or use %s--cost time with --timestamp-hz",
			source->capture, cost_unit_name(source->unit),
			source->unit == UNIT_TICKS ? "" : "CONFIG_TRACE_ETM_TIMESTAMPS=y and ");
	return 0;
}

static int on_enter(void *ctx, struct stack_frame *frame)
{
	struct filter *filter = ctx;
	int verdict = verdict_on(&filter->verdicts, frame->function);
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (err || verdict < 0)
		return err ? err : verdict;
	/* Plain records name the first caller, which other captures do not show. */
	frame->view = verdict_below(&filter->verdicts,
				    frame->depth ? frame[-1].view :
						   verdict_at_root(&filter->verdicts, frame->track),
				    verdict, frame->call || filter->source->unit);
	err = stretch_visit(filter, frame->track->core, AT_ENTRY);
	if (err || !filter->latest->inside)
		return err;

	struct mirrored_core *core = filter->latest;

	if (!frame->call || !(frame->view & KEPT))
		return stretch_open_frames(filter, core, frame->depth + 1);
	core->running->frames_seen++;
	filter->passed_any = true;
	return mirror_enter(core, frame);
}

static int on_leave(void *ctx, struct stack_frame *frame)
{
	struct filter *filter = ctx;
	int err = stretch_visit(filter, frame->track->core, AT_RETURN);

	if (err)
		return err;

	struct mirrored_track *track = filter->latest->running;

	if (unlikely(track->original != frame->track || track->track.core != &filter->latest->core))
		track = mirror_track(&filter->mirror, frame->track);
	if (!track)
		return ERR_MEMORY;
	if (track->frames_seen <= frame->depth)
		return 0;
	track->frames_seen = frame->depth;
	if (!frame->depth)
		err = mirror_name(track);
	return !err && frame->view & KEPT ? mirror_leave(track, frame) : err;
}

static int on_switched(void *ctx, const struct core *original)
{
	struct filter *filter = ctx;
	int err = stretch_visit(filter, original, AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err)
		err = mirror_switch(core);
	if (err)
		return err;
	stretch_follow_track(core);
	return core->inside && selection_has_core(filter->selection, original) ?
		       SINK_CALL(filter->events.sink, switched, &core->core) :
		       0;
}

/* A table of counts has no stacks, so only the two ends of each call can be judged. */
static int judge_alone(struct filter *filter, const struct call *call, bool *keep)
{
	int caller = verdict_on(&filter->verdicts, call->caller),
	    callee = verdict_on(&filter->verdicts, call->callee);

	if (caller < 0 || callee < 0)
		return ERR_MEMORY;
	if (filter->selection->depth)
		return fail_without_order(filter->source, "--depth");
	if (filter->verdicts.has_patterns[PATTERN_TASK] || filter->selection->has_cpu)
		return fail_without_time(filter->source,
					 filter->selection->has_cpu ? "--cpu" : "--task");
	filter->saw_counts = true;
	*keep = ((caller | callee) & (CHOSEN | HIDDEN)) == CHOSEN && callee & IN_SOURCE;
	return 0;
}

/* A call that got no frame of its own is judged as if made from the top of its caller's stack. */
static int judge_in_place(struct filter *filter, const struct call *call, bool *keep)
{
	const struct core *core = filter->latest->original;
	int verdict = verdict_on(&filter->verdicts, call->callee);

	for (size_t i = 0; i < core->stacks->cores.count; i++) {
		const struct stack_frame *top = stacks_top(core);

		if (!top || top->function != call->caller)
			core = core->stacks->cores.items[i];
	}

	const struct stack_frame *top = stacks_top(core);
	int err = verdict < 0 ? verdict : stretch_visit(filter, core, AT_OTHER);

	*keep = !err && top && filter->latest->inside &&
		verdict_below(&filter->verdicts, top->view, verdict, true) & KEPT;
	return err;
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct console_item *record)
{
	struct filter *filter = ctx;
	bool keep = false, has_stacks = filter->source->unit && filter->latest;
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (!err)
		err = (has_stacks ? judge_in_place : judge_alone)(filter, call, &keep);
	filter->passed_any |= keep;
	return keep ? events_count(&filter->events, call, count, record) : err;
}

/* Ranges come ahead of their calls, so only time and core can choose: those that start inside. */
static int on_executed(void *ctx, const struct execution *all)
{
	struct filter *filter = ctx;
	const struct selection *selection = filter->selection;
	struct execution part = *all;
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (!err)
		err = stretch_visit(filter, all->core, AT_OTHER);
	if (err || !selection_has_core(filter->selection, all->core))
		return err;

	struct mirrored_core *core = filter->latest;
	uint64_t time = core->time_seen;

	part.count = 0;
	for (size_t i = 0; i < all->count && (!selection->to.given || time < selection->to.value);
	     i++) {
		if (time < selection->from.value)
			part.ranges++;
		else
			part.count++;
		time += filter->source->unit == UNIT_INSTRUCTIONS ? all->ranges[i].count :
								    all->ranges[i].cycles;
	}
	if (!part.count)
		return 0;
	part.core = &core->core;
	part.continues &= core->passed_ranges;
	part.starts_window |= !core->passed_ranges;
	core->passed_ranges = filter->passed_any = true;
	return SINK_CALL(filter->events.sink, executed, &part);
}

static int on_mark(void *ctx, const struct mark *original)
{
	struct filter *filter = ctx;
	const char *span = filter->selection->span;
	bool is_ours =
		span && original->kind != MARK_POINT && pattern_matches(span, original->name);
	int err = stretch_visit(filter, original->core, AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err && is_ours && original->kind == MARK_BEGIN) {
		filter->saw_span = true;
		core->open_spans++;
		err = stretch_catch_up(filter, core, AT_OTHER);
	}
	if (!err && core->inside && selection_has_core(filter->selection, original->core))
		err = SINK_CALL(filter->events.sink, mark,
				&(struct mark){ original->kind, original->name, &core->core });
	if (!err && is_ours && original->kind == MARK_END && core->open_spans &&
	    !--core->open_spans)
		err = stretch_leave(filter, core);
	return err;
}

/* Visits an event's core, if it has one. Returns 1 if the event is to be shown, else 0. */
static int place_event(struct filter *filter, const struct core **core)
{
	if (!*core)
		return !filter->is_timed || (filter->latest && filter->latest->inside);

	int err = stretch_visit(filter, *core, AT_OTHER);

	if (err)
		return err;
	*core = &filter->latest->core;
	return filter->latest->inside && selection_has_core(filter->selection, *core);
}

static int on_gap(void *ctx, const struct gap *original)
{
	struct filter *filter = ctx;
	struct gap gap = *original;
	int shown = place_event(filter, &gap.core);

	return shown > 0 ? SINK_CALL(filter->events.sink, gap, &gap) : shown;
}

static int on_crash(void *ctx, const struct crash *original)
{
	struct filter *filter = ctx;
	struct crash crash = *original;
	const struct stack_frame *unknown = crash_unknown_frame(original);
	int shown = place_event(filter, &crash.core);

	if (unknown && !(unknown->view & KEPT))
		crash.unknown_is = NULL;
	return shown > 0 ? SINK_CALL(filter->events.sink, crash, &crash) : shown;
}

static int on_text(void *ctx, const struct console_item *item)
{
	struct filter *filter = ctx;
	const struct core *none = NULL;

	return place_event(filter, &none) ? SINK_CALL(filter->events.sink, text, item) : 0;
}

struct event_sink filter_sink(struct filter *filter)
{
	return (struct event_sink){ .ctx = filter,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .switched = on_switched,
				    .executed = filter->events.sink->executed ? on_executed : NULL,
				    .gap = on_gap,
				    .mark = on_mark,
				    .crash = on_crash,
				    .text = on_text,
				    .totals_only =
					    filter->events.sink->totals_only && !filter->is_timed };
}
