/*
 * ETMv4's cycle counts, and every protocol's timestamps, come after the instructions that they
 * cover. This holds ranges and events back until then, and shares the cost out by instructions.
 */
#pragma once

#include "base/diag.h"
#include "base/util.h"
#include "decode/flow/flow.h"

/* If this many ranges or events are held, they are passed on with no cost. */
#define HELD_MAX 262144
/* One range costs at most this, which is 26 days in nanoseconds, so that products fit 64 bits. */
#define RANGE_COST_MAX ((int64_t)1 << 51)

struct held_event {
	size_t ranges_before;
	struct flow_event event;
};

struct cost_queue {
	struct flow_sink next; /* receives what was held */
	const struct trace_source *source;
	ARRAY(struct instruction_range) ranges;
	ARRAY(struct held_event) events;
	uint64_t instructions;          /* in `ranges` */
	uint64_t costless_instructions; /* all so far that were passed on with no cost */
	/* While a single range is being passed on: the cost that its `cycles` cannot hold. */
	uint64_t extra_cost;
};

int cost_queue_ranges(struct cost_queue *queue, const struct instruction_range *ranges,
		      size_t count);
int cost_queue_event(struct cost_queue *queue, const struct flow_event *event);
/* Passes on all that is held, with `cost` shared out in the ranges' `cycles`. */
int cost_queue_flush(struct cost_queue *queue, uint64_t cost);
/* The same when the cost will never be known. */
int cost_queue_flush_costless(struct cost_queue *queue);
void cost_queue_free(struct cost_queue *queue);
