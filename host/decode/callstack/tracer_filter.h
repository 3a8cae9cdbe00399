/*
 * Takes the firmware's own work on the trace out of one core's flow: the interrupt that polls the
 * buffer, the call that drains it, and the handler of a fault or hang. What is left reads as if
 * that work had never run, so call stacks go on from one dump to the next.
 */
#pragma once

#include "capture/buffer.h"
#include "decode/flow/flow.h"

struct tracer_filter_sink {
	/* `extra_cost` is as in struct execution. */
	int (*ranges)(void *ctx, const struct instruction_range *ranges, size_t count,
		      uint64_t extra_cost);
	int (*event)(void *ctx, const struct flow_event *event);
	/* This range ran, and is left out. */
	void (*skip)(void *ctx, const struct instruction_range *range, uint64_t extra_cost);
	void *ctx;
};

struct held_flow {
	bool is_event;
	union {
		struct flow_event event;
		struct {
			struct instruction_range range;
			uint64_t extra_cost;
		};
	};
};

enum tracer_filter_state {
	FILTER_PASSING,
	FILTER_HOLDING, /* an exception's handler, until it is known whose that is */
	FILTER_IN_POLL,
	FILTER_IN_DRAIN,
};

/* All zero but for `next` is a new one. */
struct tracer_filter {
	struct tracer_filter_sink next;
	const struct dump_facts *dump; /* NULL if the buffer has nothing to take out */
	enum tracer_filter_state state;
	struct instruction_range last; /* passed on; its count is 0 after a break */

	ARRAY(struct held_flow) held;
	struct flow_event exception; /* that is held, or that led to the poll */
	bool has_exception, handler_has_run;
	unsigned int nested; /* handlers that have interrupted the poll */

	/* A protocol may mark an exception's return on its range, with an event, or both. */
	bool range_has_returned;
	bool poll_has_returned; /* and nothing has run since */
	bool awaits_restart;    /* this dump continues the last, and has had no range yet */
};

/* Where the trace was when a fault or a hang ended it. */
struct crash_site {
	const struct flow_event *exception;   /* NULL if the trace does not show it */
	const struct instruction_range *last; /* what ran before it; NULL if that is unknown */
	uint64_t target; /* where that led, if code that no image has ran from there; or 0 */
};

void tracer_filter_free(struct tracer_filter *filter);

/* Whether the last buffer ended within the poll or the drain, so that another can continue it. */
bool tracer_filter_can_continue(const struct tracer_filter *filter);
/* `dump` must stay valid until tracer_filter_end(). */
void tracer_filter_begin(struct tracer_filter *filter, const struct dump_facts *dump,
			 bool continues);
int tracer_filter_ranges(struct tracer_filter *filter, const struct instruction_range *ranges,
			 size_t count, uint64_t extra_cost);
int tracer_filter_event(struct tracer_filter *filter, const struct flow_event *event);
/* `site` means something only if the dump is a crash's, and is valid until the next call. */
int tracer_filter_end(struct tracer_filter *filter, struct crash_site *site);

/* Whether what follows the event does not continue what came before. */
static inline bool flow_event_breaks(const struct flow_event *event)
{
	return event->kind == FLOW_GAP || event->kind == FLOW_TRACE_ON ||
	       event->kind == FLOW_UNKNOWN_PATH || event->kind == FLOW_TRANSACTION_FAIL;
}
