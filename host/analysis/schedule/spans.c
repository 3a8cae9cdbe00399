#include "analysis/schedule/schedule.h"

struct open_span {
	struct span_totals *totals;
	const struct runner *owner;
	uint64_t self_before; /* the owner's */
	struct stopwatch watch;
};

static void report_end(const struct open_span *span, bool is_cut)
{
	const struct schedule *schedule = span->watch.core->schedule;

	if (schedule->span_observer)
		schedule->span_observer(
			schedule->observer_ctx, span->totals,
			&(struct episode){ .start = span->watch.start,
					   .duration = stopwatch_elapsed(&span->watch),
					   .is_cut = is_cut });
}

static void remove_span(struct spans *spans, struct open_span *span)
{
	if (span->watch.core)
		report_end(span, true);
	timing_abandon(&span->totals->timing, &span->watch);
	free(span->watch.times.items);
	spans->open.count--;
	memmove(span, span + 1, (spans->open.items + spans->open.count - span) * sizeof(*span));
}

static int begin_span(struct spans *spans, const struct schedule_core *core,
		      struct span_totals *totals)
{
	const struct open_span span = { .totals = totals,
					.owner = core->running,
					.self_before = core->running->self };

	if (spans->open.count == OPEN_SPANS_MAX)
		remove_span(spans, spans->open.items);
	if (!array_push(&spans->open, span))
		return ERR_MEMORY;
	return timing_activate(&totals->timing, &spans->open.items[spans->open.count - 1].watch,
			       core);
}

/* Several tasks may be in spans of one name, but a span may also end in another task. */
static int end_span(struct spans *spans, const struct schedule_core *core,
		    struct span_totals *totals)
{
	struct open_span *found = NULL;

	for (size_t i = spans->open.count; i-- && !(found && found->owner == core->running);) {
		struct open_span *span = &spans->open.items[i];

		if (span->totals == totals && span->watch.core == core &&
		    (!found || span->owner == core->running))
			found = span;
	}
	if (!found)
		return 0;
	totals->self += found->owner->self - found->self_before;
	report_end(found, false);

	int err = stopwatch_stop(&found->watch, &totals->timing.response);

	remove_span(spans, found);
	return err;
}

int spans_mark(struct spans *spans, const struct schedule_core *core, const struct mark *mark)
{
	const struct events *events = core->schedule->events;
	size_t length = strlen(mark->name);
	struct span_totals *totals;

	HASH_FIND(hh, spans->by_name, mark->name, length, totals);
	if (mark->kind != MARK_BEGIN)
		return totals && mark->kind == MARK_END ? end_span(spans, core, totals) : 0;
	if (!totals && HASH_COUNT(spans->by_name) == SPAN_NAMES_MAX)
		return diag_fail(events->diag, ERR_LIMIT, "%s: more than %d names of spans",
				 events->capture, SPAN_NAMES_MAX);
	if (!totals)
		totals = HASH_ADD_NEW(spans->by_name, name, mark->name, length);
	return totals ? begin_span(spans, core, totals) : ERR_MEMORY;
}

void spans_cut(struct spans *spans, const struct schedule_core *core)
{
	for (size_t i = spans->open.count; i--;)
		if (spans->open.items[i].watch.core == core)
			remove_span(spans, &spans->open.items[i]);
}

const struct stopwatch *spans_open_watch(const struct spans *spans, size_t index)
{
	return &spans->open.items[index].watch;
}

static void free_totals(struct span_totals *totals)
{
	timing_free(&totals->timing);
	free(totals);
}

void spans_free(struct spans *spans)
{
	for (size_t i = 0; i < spans->open.count; i++)
		free(spans->open.items[i].watch.times.items);
	free(spans->open.items);
	HASH_RELEASE(spans->by_name, free_totals);
}
