#include "view/html/page.h"

#include "view/html/worst_cases.h"

void page_init(struct page *page, const struct events *events, struct selection *selection,
	       struct diag *diag)
{
	*page = (struct page){ .events = events,
			       .code.range_counts.diag = diag,
			       .stacks.events = events,
			       .stages.events = events,
			       .schedule.events = events,
			       .schedule_view = { NULL, &page->schedule, selection } };
	page->sinks[PAGE_PROFILE] = code_profile_sink(&page->code, true);
	page->sinks[PAGE_PROFILE].short_calls = profile_flat_sink(&page->code.calls).short_calls;
	page->sinks[PAGE_STACKS] = stack_tree_sink(&page->stacks);
	/* It would stop the run, and the rest of the page can do without stacks. */
	page->sinks[PAGE_STACKS].counted = NULL;
	page->sinks[PAGE_STAGES] = breakdown_by_stage(&page->stages);
	page->sinks[PAGE_SCHEDULE] = schedule_sink(&page->schedule);
	lanes_init(&page->lanes, &page->schedule, &page->schedule_view, &page->strings);
	journal_init(&page->journal);
}

static int thin(struct page *page, struct excerpt *excerpt)
{
	struct focuses focuses = { 0 };
	bool ok = worst_cases_find(&focuses, &page->schedule) &&
		  journal_find_crashes(&page->journal, &focuses);

	excerpt_thin(excerpt, &focuses);
	free(focuses.list.items);
	return ok ? 0 : ERR_MEMORY;
}

static inline int thin_if_full(struct page *page, struct excerpt *excerpt)
{
	return unlikely(excerpt_is_full(excerpt)) ? thin(page, excerpt) : 0;
}

/* After an event that all the analyses have taken. */
static int follow_time(struct page *page, const struct core *core)
{
	if (core)
		page->journal.now = core->now;
	lanes_follow_stages(&page->lanes, &page->stages);
	return thin_if_full(page, &page->lanes.slices);
}

/* Calls each analysis that has the callback, and yields the first error. */
#define TELL_ALL(page, callback, ...)                                                \
	({                                                                           \
		int err_ = 0;                                                        \
		for (size_t i_ = 0; !err_ && i_ < PAGE_SINKS; i_++)                  \
			err_ = SINK_CALL(&(page)->sinks[i_], callback, __VA_ARGS__); \
		err_;                                                                \
	})

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct page *page = ctx;

	page->has_only_counts |= !page->events->unit;
	return TELL_ALL(page, counted, call, count, record);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct page *page = ctx;

	return TELL_ALL(page, enter, frame) ?: follow_time(page, frame->track->core);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct page *page = ctx;

	return TELL_ALL(page, leave, frame) ?: follow_time(page, frame->track->core);
}

static int on_switched(void *ctx, const struct core *core)
{
	struct page *page = ctx;

	return TELL_ALL(page, switched, core) ?: follow_time(page, core);
}

static int on_broken(void *ctx, const struct core *core)
{
	struct page *page = ctx;

	return TELL_ALL(page, broken, core) ?: follow_time(page, core);
}

static int on_executed(void *ctx, const struct execution *execution)
{
	return TELL_ALL((struct page *)ctx, executed, execution);
}

static int on_short_calls(void *ctx, const struct short_calls *calls)
{
	return TELL_ALL((struct page *)ctx, short_calls, calls);
}

static int on_point(void *ctx, const struct point *point)
{
	struct page *page = ctx;
	int err = TELL_ALL(page, point, point);

	if (!err)
		err = journal_add(&page->journal, point);
	if (!err)
		err = thin_if_full(page, &page->journal.text);
	if (!err)
		err = thin_if_full(page, &page->journal.marks);
	return err ? err : follow_time(page, point->core);
}

struct event_sink page_sink(struct page *page)
{
	return (struct event_sink){ .ctx = page,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .switched = on_switched,
				    .broken = on_broken,
				    .executed = on_executed,
				    .point = on_point,
				    .short_calls = on_short_calls };
}

int page_finish(struct page *page)
{
	lanes_finish(&page->lanes);
	if (journal_finish(&page->journal) || thin(page, &page->lanes.slices) ||
	    thin(page, &page->journal.text) || thin(page, &page->journal.marks) ||
	    page->lanes.ran_out_of_memory)
		return diag_no_memory(page->events->diag);
	return 0;
}

void page_free(struct page *page)
{
	journal_free(&page->journal);
	lanes_free(&page->lanes);
	string_table_free(&page->strings);
	schedule_free(&page->schedule);
	breakdown_free(&page->stages);
	stack_tree_free(&page->stacks);
	code_profile_free(&page->code);
}
