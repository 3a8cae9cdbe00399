#include "filter/filter.h"

#include <inttypes.h>

#include "filter/mirror.h"
#include "filter/nesting.h"

/* What the patterns say of a function, and in frame->view of an original frame. */
#define CHOSEN    1u /* it, or a caller, is one of --function's */
#define HIDDEN    2u /* it, or a caller, is one of --hide's */
#define IN_SOURCE 4u
#define JUDGED    8u
#define KEPT      16u
#define LEVEL     32u /* the bits from here up count the kept frames down to this one */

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
	for (int kind = 0; kind < PATTERN_KINDS; kind++)
		filter->has_patterns[kind] = selection_has(selection, kind);
}

void filter_free(struct filter *filter)
{
	stacks_free(&filter->mirror);
	events_free(&filter->events);
	free(filter->verdicts.items);
}

static bool allows(struct filter *filter, enum pattern_kind kind, const struct function *function)
{
	return !filter->has_patterns[kind] ||
	       selection_names_function(filter->selection, kind, function);
}

/* The bits above, or ERR_MEMORY. */
static int verdict_on(struct filter *filter, const struct function *function)
{
	if (!array_reserve(&filter->verdicts, (size_t)function->id + 1))
		return ERR_MEMORY;

	uint8_t *verdict = &filter->verdicts.items[function->id];

	if (unlikely(!*verdict))
		*verdict = JUDGED | (allows(filter, PATTERN_FUNCTION, function) ? CHOSEN : 0) |
			   (allows(filter, PATTERN_SOURCE, function) ? IN_SOURCE : 0) |
			   (selection_names_function(filter->selection, PATTERN_HIDE, function) ?
				    HIDDEN :
				    0);
	return *verdict;
}

static bool wants_core(const struct filter *filter, const struct core *core)
{
	return !filter->selection->has_cpu || core->number == filter->selection->cpu;
}

/* What a track's outermost frame inherits. */
static uintptr_t root_state(struct filter *filter, const struct track *track)
{
	bool wanted = wants_core(filter, track->core) &&
		      (!filter->has_patterns[PATTERN_TASK] ||
		       selection_names_track(filter->selection, track));

	return wanted ? 0 : HIDDEN;
}

static uintptr_t state_below(const struct filter *filter, uintptr_t parent, unsigned int verdict,
			     bool takes_a_level)
{
	uintptr_t state = (parent & ~(uintptr_t)KEPT) | (verdict & (CHOSEN | HIDDEN));
	uint64_t depth = filter->selection->depth;

	if ((state & (CHOSEN | HIDDEN)) != CHOSEN || !(verdict & IN_SOURCE) ||
	    (depth && state / LEVEL >= depth))
		return state;
	return (state | KEPT) + (takes_a_level ? LEVEL : 0);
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

/* Frames that were entered before the time span began are resumed, and are not calls in it. */
static int open_earlier_frames(struct filter *filter, struct mirrored_core *core, size_t count)
{
	struct mirrored_track *track = core->running;
	int err = 0;

	while (!err && track->frames_seen < count) {
		const struct frame *frame = &track->original->frames.items[track->frames_seen++];
		const struct call *call = frame->call ? frame->call : frame->resumed;

		if (!(frame->view & KEPT))
			continue;
		filter->passed_any = true;
		err = !call          ? stacks_assume(&core->core, frame->function, 0) :
		      frame->inlined ? stacks_enter_inlined(&core->core, call, 0) :
				       stacks_reenter(&core->core, call, 0);
	}
	return err;
}

static int cut_frames(struct track *track)
{
	struct mirrored_track *mirrored = (struct mirrored_track *)track;
	int err = 0;

	mirrored->frames_seen = 0;
	while (!err && track->frames.count)
		err = mirror_leave(mirrored, false);
	return err;
}

/* Interrupts end before what they interrupted. */
static int leave_time_span(struct filter *filter, struct mirrored_core *core)
{
	int err = cut_frames(core->core.current);

	core->inside = false;
	for (size_t i = core->core.interrupted.count; !err && i--;)
		err = cut_frames(core->core.interrupted.items[i]);
	for (size_t i = 0; !err && i < filter->mirror.tracks.count; i++)
		if (filter->mirror.tracks.items[i]->core == &core->core)
			err = cut_frames(filter->mirror.tracks.items[i]);
	return err;
}

enum occasion {
	AT_ENTRY, /* the top frame is new, and the time that has passed is not its own */
	AT_RETURN,
	AT_OTHER,
};

/*
 * Charges what the original core has spent since the last event, as far as it lies in the time
 * span. A call may begin at the span's start, and may return at its end.
 */
static int catch_up(struct filter *filter, struct mirrored_core *core, enum occasion occasion)
{
	const struct selection *selection = filter->selection;
	struct mirrored_track *track = core->running;
	uint64_t from = selection->from.value;
	uint64_t to = selection->to.given ? selection->to.value : UINT64_MAX;
	uint64_t before = core->time_seen, now = core->original->now - core->origin;
	uint64_t spent = track->original->spent - track->spent_seen;
	uint64_t start = MAX(before, from), end = MIN(now, to);
	bool begun = now > from || (now == from && (occasion != AT_RETURN || core->inside));
	bool over = now > to || (now == to && occasion != AT_RETURN);

	core->time_seen = now;
	track->spent_seen += spent;
	filter->end = MAX(filter->end, now);
	if (!begun || (before >= to && !core->inside) || (selection->span && !core->open_spans))
		return 0;
	core->inside = true;
	core->core.now = core->origin + start;

	int err = open_earlier_frames(filter, core,
				      track->original->frames.count - (occasion == AT_ENTRY));

	if (end - start != now - before)
		spent = (uint64_t)((long double)spent * (end - start) / (now - before));
	track->track.spent += spent;
	core->core.now = core->origin + end;
	return !err && over ? leave_time_span(filter, core) : err;
}

static void follow_current_track(struct mirrored_core *core)
{
	core->running = (struct mirrored_track *)core->core.current;
	core->running->spent_seen = core->running->original->spent;
}

/* Brings a core's mirror to the present, and makes it the latest. */
static int visit(struct filter *filter, const struct core *original, enum occasion occasion)
{
	struct mirrored_core *core = mirror_core(&filter->mirror, original);

	if (!core)
		return ERR_MEMORY;
	if (unlikely(!core->running))
		follow_current_track(core);
	filter->latest = core;
	return catch_up(filter, core, occasion);
}

static int on_enter(void *ctx, struct frame *frame)
{
	struct filter *filter = ctx;
	int verdict = verdict_on(filter, frame->function);
	int err = filter->unit_checked ? 0 : check_unit(filter);

	if (err || verdict < 0)
		return err ? err : verdict;
	/* Plain records name the first caller, which other captures do not show. */
	frame->view = state_below(filter,
				  frame->depth ? frame[-1].view : root_state(filter, frame->track),
				  verdict, frame->call || filter->source->unit);
	err = visit(filter, frame->track->core, AT_ENTRY);
	if (err || !filter->latest->inside)
		return err;

	struct mirrored_core *core = filter->latest;

	if (!frame->call || !(frame->view & KEPT))
		return open_earlier_frames(filter, core, frame->depth + 1);
	core->running->frames_seen++;
	filter->passed_any = true;
	return frame->inlined ? stacks_enter_inlined(&core->core, frame->call, frame->calls) :
				stacks_enter(&core->core, frame->call, 0);
}

static int on_leave(void *ctx, struct frame *frame)
{
	struct filter *filter = ctx;
	int err = visit(filter, frame->track->core, AT_RETURN);
	struct mirrored_track *track = mirror_track(&filter->mirror, frame->track);

	if (err || !track)
		return err ? err : ERR_MEMORY;
	if (track->frames_seen <= frame->depth)
		return 0;
	track->frames_seen = frame->depth;
	if (!frame->depth)
		err = mirror_name(track);
	return !err && frame->view & KEPT ? mirror_leave(track, frame->returned) : err;
}

static int on_switched(void *ctx, const struct core *original)
{
	struct filter *filter = ctx;
	int err = visit(filter, original, AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err)
		err = mirror_switch(core);
	if (err)
		return err;
	follow_current_track(core);
	return core->inside && wants_core(filter, original) ?
		       SINK_CALL(filter->events.sink, switched, &core->core) :
		       0;
}

/* A table of counts has no stacks, so only the two ends of each call can be judged. */
static int judge_alone(struct filter *filter, const struct call *call, bool *keep)
{
	int caller = verdict_on(filter, call->caller), callee = verdict_on(filter, call->callee);

	if (caller < 0 || callee < 0)
		return ERR_MEMORY;
	if (filter->selection->depth)
		return fail_without_order(filter->source, "--depth");
	if (filter->has_patterns[PATTERN_TASK] || filter->selection->has_cpu)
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
	int verdict = verdict_on(filter, call->callee);

	for (size_t i = 0; i < core->stacks->cores.count; i++) {
		const struct frame *top = stacks_top(core);

		if (!top || top->function != call->caller)
			core = core->stacks->cores.items[i];
	}

	const struct frame *top = stacks_top(core);
	int err = verdict < 0 ? verdict : visit(filter, core, AT_OTHER);

	*keep = !err && top && filter->latest->inside &&
		state_below(filter, top->view, verdict, true) & KEPT;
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
		err = visit(filter, all->core, AT_OTHER);
	if (err || !wants_core(filter, all->core))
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
	int err = visit(filter, original->core, AT_OTHER);
	struct mirrored_core *core = filter->latest;

	if (!err && is_ours && original->kind == MARK_BEGIN) {
		filter->saw_span = true;
		core->open_spans++;
		err = catch_up(filter, core, AT_OTHER);
	}
	if (!err && core->inside && wants_core(filter, original->core))
		err = SINK_CALL(filter->events.sink, mark,
				&(struct mark){ original->kind, original->name, &core->core });
	if (!err && is_ours && original->kind == MARK_END && core->open_spans &&
	    !--core->open_spans)
		err = leave_time_span(filter, core);
	return err;
}

/* Visits an event's core, if it has one. Returns 1 if the event is to be shown, else 0. */
static int place_event(struct filter *filter, const struct core **core)
{
	if (!*core)
		return !filter->is_timed || (filter->latest && filter->latest->inside);

	int err = visit(filter, *core, AT_OTHER);

	if (err)
		return err;
	*core = &filter->latest->core;
	return filter->latest->inside && wants_core(filter, *core);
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
	int shown = place_event(filter, &crash.core);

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
				    .text = on_text };
}

void filter_next_capture(struct filter *filter)
{
	for (size_t i = 0; i < filter->mirror.cores.count; i++) {
		struct mirrored_core *core = (struct mirrored_core *)filter->mirror.cores.items[i];

		core->origin = core->original->now;
		core->time_seen = core->open_spans = 0;
		core->inside = core->passed_ranges = false;
		follow_current_track(core);
	}
	filter->latest = NULL;
}

static const char *hint_for(const struct pattern *pattern)
{
	return pattern->kind == PATTERN_SOURCE ?
		       " (files are known only from an ELF built with -g)" :
		       "";
}

static int explain_emptiness(const struct filter *filter)
{
	const struct selection *selection = filter->selection;
	const struct events *source = filter->source;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		if (!pattern->matched && pattern->kind != PATTERN_HIDE && !selection->has_cpu)
			return diag_fail(source->diag, ERR_EMPTY,
					 "%s: nothing that ran matches %s '%s'%s", source->capture,
					 pattern_option(pattern->kind), pattern->text,
					 hint_for(pattern));
	}
	if (selection->span && !filter->saw_span)
		return diag_fail(source->diag, ERR_EMPTY, "%s: no span named '%s' begins in it",
				 source->capture, selection->span);
	if (selection->from.given && selection->from.value >= filter->end)
		return diag_fail(source->diag, ERR_EMPTY,
				 "%s: ends at %" PRIu64 " %s, before --from", source->capture,
				 filter->end, cost_unit_name(source->unit));
	return diag_fail(source->diag, ERR_EMPTY, "%s: the filters leave no call", source->capture);
}

int filter_finish(struct filter *filter)
{
	const struct selection *selection = filter->selection;
	struct diag *diag = filter->source->diag;

	if (!filter->passed_any)
		return explain_emptiness(filter);
	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		if (!pattern->matched)
			diag_note(diag, "nothing that ran matches %s '%s'%s",
				  pattern_option(pattern->kind), pattern->text, hint_for(pattern));
	}
	if (filter->saw_counts &&
	    (filter->has_patterns[PATTERN_FUNCTION] || filter->has_patterns[PATTERN_HIDE]))
		diag_note(
			diag,
			"counts have no stacks, so --function and --hide apply only to calls to and from those functions");
	return 0;
}
