#include "analysis/filter/filter.h"

#include "analysis/filter/time_window.h"

void filter_init(struct filter *filter, struct selection *selection, const struct events *source,
		 const struct event_sink *next)
{
	*filter = (struct filter){
		.selection = selection,
		.source = source,
		.events = { .sink = next, .catalog = source->catalog, .diag = source->diag },
		.mirror = { .events = &filter->events },
		.has_window = selection->from.given || selection->to.given || selection->span,
	};
	matcher_init(&filter->matcher, selection);
}

void filter_free(struct filter *filter)
{
	stacks_free(&filter->mirror);
	frame_data_free(&filter->frame_matches);
	matcher_free(&filter->matcher);
}

static int check_unit(struct filter *filter)
{
	const struct selection *selection = filter->selection;
	const struct events *source = filter->source;

	filter->unit_checked = true;
	if (filter->has_window && !source->unit)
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

/* A function of another stage is left out as one of another source file is. */
static inline int match_callee(struct filter *filter, const struct function *function)
{
	int match = match_function(&filter->matcher, function);

	if (likely(!filter->matcher.has_patterns[PATTERN_STAGE]) || match < 0 ||
	    match_stage(&filter->matcher, events_stage_of(filter->source, function)))
		return match;
	return match & ~(int)MATCH_SOURCE;
}

/* A view that follows the schedule has something to show of a task that makes no call. */
static void note_track_passed(struct filter *filter, const struct track *track)
{
	const bool *has_patterns = filter->matcher.has_patterns;

	if (filter->events.sink->broken && !has_patterns[PATTERN_FUNCTION] &&
	    !has_patterns[PATTERN_HIDE] && !has_patterns[PATTERN_SOURCE] &&
	    !match_track(&filter->matcher, track))
		filter->passed_any = true;
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct filter *filter = ctx;
	int match = match_callee(filter, frame->function);
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (err || match < 0)
		return err ? err : match;
	if (!frame_data_reserve(&filter->frame_matches, frame))
		return ERR_MEMORY;

	uint32_t *own = frame_data(&filter->frame_matches, frame);
	uint32_t inherited = frame->depth ? own[-1] : match_track(&filter->matcher, frame->track);

	/* Text records also name the outermost caller, which --depth must not count. */
	*own = match_frame(&filter->matcher, inherited, match, frame->call || filter->source->unit);
	err = window_sync_core(filter, frame->track->core, SYNC_AT_ENTRY);
	if (err || !filter->latest->inside)
		return err;

	struct mirrored_core *core = filter->latest;

	if (!frame->call || !(*own & MATCH_KEPT))
		return window_open_frames(filter, core, frame->depth + 1);
	core->running->frames_seen++;
	filter->passed_any = true;
	return mirror_enter(core, frame);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct filter *filter = ctx;
	int err = window_sync_core(filter, frame->track->core, SYNC_AT_RETURN);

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
	return !err && filter_match_of(filter, frame) & MATCH_KEPT ? mirror_leave(track, frame) :
								     err;
}

static int on_switched(void *ctx, const struct core *original)
{
	struct filter *filter = ctx;
	int err = window_sync_core(filter, original, SYNC_AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err)
		err = mirror_switch(core);
	if (err)
		return err;
	window_follow_track(core);
	if (!window_shows(filter, core))
		return 0;
	note_track_passed(filter, original->current);
	return SINK_CALL(filter->events.sink, switched, &core->core);
}

static int on_broken(void *ctx, const struct core *original)
{
	struct filter *filter = ctx;
	int err = window_sync_core(filter, original, SYNC_AT_RETURN);

	if (err || !window_shows(filter, filter->latest))
		return err;
	return SINK_CALL(filter->events.sink, broken, &filter->latest->core);
}

/* A table of counts has no stacks, so only the caller and the callee can be matched. */
static int keep_without_stack(struct filter *filter, const struct call *call, bool *keep)
{
	int caller = match_function(&filter->matcher, call->caller),
	    callee = match_callee(filter, call->callee);

	if (caller < 0 || callee < 0)
		return ERR_MEMORY;
	if (filter->selection->depth)
		return fail_without_order(filter->source, "--depth");
	if (filter->matcher.has_patterns[PATTERN_TASK] || filter->selection->has_cpu)
		return fail_without_time(filter->source,
					 filter->selection->has_cpu ? "--cpu" : "--task");
	filter->saw_counts = true;
	*keep = ((caller | callee) & (MATCH_FUNCTION | MATCH_HIDE)) == MATCH_FUNCTION &&
		callee & MATCH_SOURCE;
	return 0;
}

/* A call that got no frame of its own is matched as if made from the top of its caller's stack. */
static int keep_on_stack(struct filter *filter, const struct call *call, bool *keep)
{
	const struct core *core = filter->latest->original;
	int match = match_callee(filter, call->callee);

	for (size_t i = 0; i < core->stacks->cores.count; i++) {
		const struct stack_frame *top = stacks_top(core);

		if (!top || top->function != call->caller)
			core = core->stacks->cores.items[i];
	}

	const struct stack_frame *top = stacks_top(core);
	int err = match < 0 ? match : window_sync_core(filter, core, SYNC_AT_OTHER);

	*keep = !err && top && filter->latest->inside &&
		match_frame(&filter->matcher, filter_match_of(filter, top), match, true) &
			MATCH_KEPT;
	return err;
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct filter *filter = ctx;
	bool keep = false, has_stacks = filter->source->unit && filter->latest;
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (!err)
		err = (has_stacks ? keep_on_stack : keep_without_stack)(filter, call, &keep);
	filter->passed_any |= keep;
	return keep ? events_count(&filter->events, call, count, record) : err;
}

/* Ranges arrive before their calls, so they are selected only by core and by start time. */
static int on_executed(void *ctx, const struct execution *all)
{
	struct filter *filter = ctx;
	const struct selection *selection = filter->selection;
	struct execution part = *all;
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (!err)
		err = window_sync_core(filter, all->core, SYNC_AT_OTHER);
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

static bool is_span_edge(const struct filter *filter, const struct point *point,
			 enum mark_kind edge)
{
	const char *span = filter->selection->span;

	return span && point->kind == POINT_MARK && point->mark.kind == edge &&
	       pattern_matches(span, point->mark.name);
}

/* Whether what a core prints now comes from a selected call, or from one below --depth or --source.
 */
static bool selects_text(struct filter *filter, const struct core *core)
{
	const bool *has = filter->matcher.has_patterns;

	if (!core)
		return !has[PATTERN_FUNCTION] && !has[PATTERN_SOURCE] && !has[PATTERN_TASK] &&
		       !filter->selection->has_cpu;

	const struct stack_frame *top = stacks_top(core);
	uint32_t match =
		top ? filter_match_of(filter, top) : match_track(&filter->matcher, core->current);

	return !(match & MATCH_HIDE) && (!has[PATTERN_FUNCTION] || (match & MATCH_FUNCTION)) &&
	       (!has[PATTERN_SOURCE] || match >= MATCH_DEPTH_UNIT);
}

/* Text with no core has a place among the calls only if those are text records. */
static int forward_log_point(struct filter *filter, const struct point *original)
{
	struct point point = *original;
	bool is_placed = filter->latest && !filter->source->unit;

	if (point.kind == POINT_TEXT)
		point.text.unselected =
			!selects_text(filter, is_placed ? filter->latest->original : NULL);
	return events_point(&filter->events, &point);
}

/* Forwards it with the mirror's core. A crash must not name a frame that the view never saw. */
static int forward_point(struct filter *filter, const struct point *original)
{
	const struct stack_frame *unknown =
		original->kind == POINT_CRASH ? crash_unknown_frame(original) : NULL;
	struct point point = *original;

	if (point.kind == POINT_SAMPLE &&
	    !(filter_match_of(filter, stacks_top(original->core)) & MATCH_KEPT))
		return 0;
	point.core = &filter->latest->core;
	if (point.kind == POINT_TEXT)
		point.text.unselected = !selects_text(filter, original->core);
	if (unknown && !(filter_match_of(filter, unknown) & MATCH_KEPT))
		point.crash.unknown_function = NULL;
	if (point.kind == POINT_KERNEL || point.kind == POINT_MARK)
		note_track_passed(filter, original->core->current);
	if (point.kind == POINT_KERNEL && point.kernel.task) {
		struct mirrored_track *task = mirror_track(&filter->mirror, point.kernel.task);

		if (!task || mirror_name(task))
			return ERR_MEMORY;
		point.kernel.task = &task->track;
	}
	return events_point(&filter->events, &point);
}

static int on_point(void *ctx, const struct point *point)
{
	struct filter *filter = ctx;

	if (filter_is_in_other_stage(filter))
		return 0;
	if (!point->core)
		return !filter->has_window || (filter->latest && filter->latest->inside) ?
			       forward_log_point(filter, point) :
			       0;

	int err = window_sync_core(filter, point->core, SYNC_AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err && is_span_edge(filter, point, MARK_BEGIN)) {
		filter->saw_span = true;
		core->open_spans++;
		err = window_advance(filter, core, SYNC_AT_OTHER);
	}
	if (!err && core->inside && selection_has_core(filter->selection, point->core))
		err = forward_point(filter, point);
	if (!err && is_span_edge(filter, point, MARK_END) && core->open_spans &&
	    !--core->open_spans)
		err = window_close(filter, core);
	return err;
}

struct event_sink filter_sink(struct filter *filter)
{
	return (struct event_sink){ .ctx = filter,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .switched = on_switched,
				    .broken = filter->events.sink->broken ? on_broken : NULL,
				    .executed = filter->events.sink->executed ? on_executed : NULL,
				    .point = on_point,
				    .totals_only = filter->events.sink->totals_only &&
						   !filter->has_window };
}
