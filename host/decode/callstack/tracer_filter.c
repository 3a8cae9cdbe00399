#include "decode/callstack/tracer_filter.h"

#include "base/diag.h"

/* A handler that runs more ranges than this before it polls, or stops the trace, is not ours. */
#define POLL_REACH  256
#define CRASH_REACH 65536
/* The firmware may give the address of the instruction that trapped, and the trace the next. */
#define INSTRUCTION_SIZE_MAX 4

void tracer_filter_free(struct tracer_filter *filter)
{
	free(filter->held.items);
}

static bool leaves_handler(const struct instruction_range *range)
{
	return range->taken && range->last & INSN_EXCEPTION_RETURN;
}

static int pass_ranges(struct tracer_filter *filter, const struct instruction_range *ranges,
		       size_t count, uint64_t extra_cost)
{
	if (!count)
		return 0;
	filter->last = ranges[count - 1];
	filter->poll_has_returned = false;
	return filter->next.ranges(filter->next.ctx, ranges, count, extra_cost);
}

static int pass_event(struct tracer_filter *filter, const struct flow_event *event)
{
	if (flow_event_breaks(event) || event->kind == FLOW_EXCEPTION)
		filter->last.count = 0;
	return filter->next.event(filter->next.ctx, event);
}

static int hold(struct tracer_filter *filter, struct held_flow item)
{
	filter->state = FILTER_HOLDING;
	return array_push(&filter->held, item) ? 0 : ERR_MEMORY;
}

/* Passes on what is held, and goes back to passing. */
static int release(struct tracer_filter *filter)
{
	int err = 0;

	for (size_t i = 0; !err && i < filter->held.count; i++) {
		const struct held_flow *item = &filter->held.items[i];

		err = item->is_event ? pass_event(filter, &item->event) :
				       pass_ranges(filter, &item->range, 1, item->extra_cost);
	}
	filter->held.count = filter->nested = 0;
	filter->has_exception = filter->handler_has_run = false;
	filter->state = FILTER_PASSING;
	return err;
}

static void skip_held(struct tracer_filter *filter)
{
	for (size_t i = 0; i < filter->held.count; i++)
		if (!filter->held.items[i].is_event)
			filter->next.skip(filter->next.ctx, &filter->held.items[i].range,
					  filter->held.items[i].extra_cost);
	filter->held.count = 0;
}

static int leave_handler_in_poll(struct tracer_filter *filter)
{
	if (filter->nested) {
		filter->nested--;
		return 0;
	}
	filter->poll_has_returned = true;
	return release(filter);
}

/* The drain is a call, and so returns to the end of the last range. */
static bool enters_drain(const struct dump_facts *dump, const struct instruction_range *from,
			 const struct instruction_range *range)
{
	return unlikely(range->start == dump->drain) && dump->drain && from->count && from->taken &&
	       from->last & INSN_LINK;
}

static int take_range_in_poll(struct tracer_filter *filter, const struct instruction_range *range,
			      uint64_t extra_cost)
{
	int err = 0;

	if (filter->nested)
		err = pass_ranges(filter, range, 1, extra_cost);
	else
		filter->next.skip(filter->next.ctx, range, extra_cost);
	filter->range_has_returned = leaves_handler(range);
	return err || !leaves_handler(range) ? err : leave_handler_in_poll(filter);
}

static int take_held_range(struct tracer_filter *filter, const struct instruction_range *range,
			   uint64_t extra_cost)
{
	const struct dump_facts *dump = filter->dump;

	if (filter->has_exception && dump->poll && range->start == dump->poll) {
		skip_held(filter);
		filter->state = FILTER_IN_POLL;
		return take_range_in_poll(filter, range, extra_cost);
	}

	int err = hold(filter, (struct held_flow){ .range = *range, .extra_cost = extra_cost });

	filter->handler_has_run = true;
	if (err || (filter->has_exception && !leaves_handler(range) &&
		    filter->held.count < (dump->crash ? CRASH_REACH : POLL_REACH)))
		return err;
	return release(filter);
}

/* The handler calls the drain, and is the application's own: it is no longer held. */
static bool held_handler_drains(const struct tracer_filter *filter,
				const struct instruction_range *range)
{
	return filter->state == FILTER_HOLDING && filter->dump->drain &&
	       range->start == filter->dump->drain;
}

int tracer_filter_ranges(struct tracer_filter *filter, const struct instruction_range *ranges,
			 size_t count, uint64_t extra_cost)
{
	const struct instruction_range *range = ranges, *end = ranges + count;
	int err = 0;

	if (likely(!filter->dump))
		return filter->next.ranges(filter->next.ctx, ranges, count, extra_cost);
	while (!err && range < end) {
		filter->awaits_restart = filter->range_has_returned = false;
		if (held_handler_drains(filter, range) ||
		    (filter->state == FILTER_IN_DRAIN && range->start == filter->last.end)) {
			err = release(filter);
		} else if (filter->state == FILTER_IN_DRAIN) {
			filter->next.skip(filter->next.ctx, range++, extra_cost);
		} else if (filter->state == FILTER_IN_POLL) {
			err = take_range_in_poll(filter, range++, extra_cost);
		} else if (filter->state == FILTER_HOLDING) {
			err = take_held_range(filter, range++, extra_cost);
		} else if (enters_drain(filter->dump, &filter->last, range)) {
			filter->state = FILTER_IN_DRAIN;
		} else {
			const struct instruction_range *first = range++;

			while (range < end && !enters_drain(filter->dump, range - 1, range))
				range++;
			err = pass_ranges(filter, first, range - first, extra_cost);
		}
	}
	return err;
}

static int take_break(struct tracer_filter *filter, const struct flow_event *event)
{
	if (event->kind == FLOW_TRACE_ON && filter->awaits_restart)
		return 0;
	filter->awaits_restart = filter->poll_has_returned = false;

	int err = release(filter);

	if (err)
		return err;
	/* A wild jump may run some bytes as code before it faults. The stack must outlast them. */
	if (filter->dump->crash && event->kind == FLOW_GAP && event->cause == GAP_NO_IMAGE)
		return hold(filter, (struct held_flow){ true, .event = *event });
	return pass_event(filter, event);
}

static bool has_handler(const struct flow_event *event)
{
	return event->exception != EXCEPTION_RESET && event->exception != EXCEPTION_DEBUG_HALT &&
	       event->exception != EXCEPTION_LAZY_FP;
}

static int take_exception(struct tracer_filter *filter, struct flow_event event)
{
	int err = 0;

	/* With the poll taken out, this exception interrupts what the poll did. */
	if (filter->poll_has_returned || (filter->state == FILTER_IN_POLL && !filter->nested)) {
		event.address = filter->exception.address;
		event.has_address = filter->exception.has_address;
	}
	filter->poll_has_returned = false;
	if (filter->state == FILTER_IN_POLL) {
		filter->nested += has_handler(&event);
		return pass_event(filter, &event);
	}
	/* The stack lacks the drain's frames, so it cannot go on from here. */
	if (filter->state == FILTER_IN_DRAIN)
		err = pass_event(filter, &(struct flow_event){ .kind = FLOW_UNKNOWN_PATH });
	/* One fault may lead to another before any handler has run. The first is the crash. */
	if (!err && (filter->state != FILTER_HOLDING || filter->handler_has_run ||
		     (filter->has_exception && filter->exception.exception != EXCEPTION_FAULT)))
		err = release(filter);
	if (err)
		return err;
	if (filter->state == FILTER_PASSING && !has_handler(&event))
		return pass_event(filter, &event);
	if (!filter->has_exception)
		filter->exception = event;
	filter->has_exception = true;
	return hold(filter, (struct held_flow){ true, .event = event });
}

static int take_exception_return(struct tracer_filter *filter, const struct flow_event *event)
{
	int err = 0;

	if (filter->range_has_returned)
		return 0;
	if (filter->state != FILTER_IN_POLL) {
		err = release(filter);
		return err ? err : pass_event(filter, event);
	}
	if (filter->nested)
		err = pass_event(filter, event);
	return err ? err : leave_handler_in_poll(filter);
}

int tracer_filter_event(struct tracer_filter *filter, const struct flow_event *event)
{
	if (likely(!filter->dump))
		return filter->next.event(filter->next.ctx, event);
	if (flow_event_breaks(event))
		return take_break(filter, event);
	if (event->kind == FLOW_EXCEPTION)
		return take_exception(filter, *event);
	if (event->kind == FLOW_EXCEPTION_RETURN)
		return take_exception_return(filter, event);
	return filter->state == FILTER_HOLDING ?
		       hold(filter, (struct held_flow){ true, .event = *event }) :
		       pass_event(filter, event);
}

bool tracer_filter_can_continue(const struct tracer_filter *filter)
{
	return filter->state == FILTER_IN_DRAIN ||
	       (filter->state == FILTER_IN_POLL && !filter->nested);
}

void tracer_filter_begin(struct tracer_filter *filter, const struct dump_facts *dump,
			 bool continues)
{
	filter->dump = continues || dump->drain || dump->poll || dump->crash ? dump : NULL;
	filter->awaits_restart = continues;
	filter->range_has_returned = filter->poll_has_returned = false;
	if (!continues) {
		release(filter);
		filter->last.count = 0;
	}
}

/* An open handler may instead be the application's, which found something wrong and dumped. */
static bool exception_is_the_crash(const struct tracer_filter *filter)
{
	const struct dump_facts *dump = filter->dump;
	const struct flow_event *exception = &filter->exception;
	const struct dump_register *pc = dump_facts_pc(dump);

	if (!dump->crash || !filter->has_exception || filter->nested)
		return false;
	return dump->crash == DUMP_HANG || exception->exception == EXCEPTION_FAULT ||
	       (pc && exception->has_address &&
		exception->address - pc->value <= INSTRUCTION_SIZE_MAX);
}

int tracer_filter_end(struct tracer_filter *filter, struct crash_site *site)
{
	*site = (struct crash_site){ 0 };
	if (!filter->dump)
		return 0;
	if (!exception_is_the_crash(filter))
		return filter->state == FILTER_HOLDING ? release(filter) : 0;
	if (filter->held.count && filter->held.items[0].event.kind == FLOW_GAP)
		site->target = filter->held.items[0].event.address;
	skip_held(filter);
	site->exception = &filter->exception;
	site->last = filter->last.count ? &filter->last : NULL;
	return release(filter);
}
