/* Ranges and events on their way to the sink. */
#pragma once

#include "decode/flow/flow.h"

/* The sink gets about this many ranges at a time, which fit the host's L1 cache. */
#define BATCH_STEP 512
/* This many ranges may be written between two calls of batch_check(). */
#define BATCH_SLACK 64

struct batched_event {
	const struct instruction_range *before; /* the range that follows it */
	struct flow_event event;
};

struct batch {
	struct instruction_range *ranges, *next, *limit, *ranges_end;
	struct batched_event *events;
	size_t event_count, event_capacity;
	uint64_t earlier_instruction; /* batch_last_instruction() while there is no range */
	/* Called at `limit`, and when the events are full. It must empty or extend the batch. */
	void (*at_limit)(struct batch *batch);
};

/* Returns 0 or ERR_MEMORY. A `deep` batch can hold the flow of a typical piece. */
int batch_init(struct batch *batch, bool deep, void (*at_limit)(struct batch *batch));
void batch_free(struct batch *batch);

void batch_empty(struct batch *batch);
/* Raises the limit; false if the batch is full. */
bool batch_extend(struct batch *batch);
/* Hands everything to the sink and empties the batch. Returns the sink's error, or 0. */
int batch_deliver(struct batch *batch, const struct flow_sink *sink,
		  const struct trace_source *source);

void batch_add_event(struct batch *batch, const struct flow_event *event);

/* The address of the last instruction that was added, even if it has been delivered. */
static inline uint64_t batch_last_instruction(const struct batch *batch)
{
	return batch->next > batch->ranges ? batch->next[-1].end - batch->next[-1].last_size :
					     batch->earlier_instruction;
}

static inline void batch_check(struct batch *batch)
{
	if (__builtin_expect(batch->next >= batch->limit, 0))
		batch->at_limit(batch);
}
