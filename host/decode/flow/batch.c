#include "decode/flow/batch.h"

#include <stdlib.h>

#include "base/diag.h"

#define DEEP_STEPS 256

int batch_init(struct batch *batch, bool deep, void (*at_limit)(struct batch *batch))
{
	size_t capacity = (size_t)BATCH_STEP * (deep ? DEEP_STEPS : 1);

	*batch = (struct batch){
		.ranges = malloc((capacity + BATCH_SLACK) * sizeof(*batch->ranges)),
		.events = malloc(capacity / 8 * sizeof(*batch->events)),
		.event_capacity = capacity / 8,
		.at_limit = at_limit,
	};
	if (!batch->ranges || !batch->events)
		return ERR_MEMORY;
	batch->next = batch->ranges;
	batch->ranges_end = batch->ranges + capacity;
	batch_empty(batch);
	return 0;
}

void batch_free(struct batch *batch)
{
	free(batch->ranges);
	free(batch->events);
}

void batch_empty(struct batch *batch)
{
	batch->earlier_instruction = batch_last_instruction(batch);
	batch->next = batch->ranges;
	batch->limit = batch->ranges + BATCH_STEP;
	batch->event_count = 0;
}

bool batch_extend(struct batch *batch)
{
	if (batch->limit == batch->ranges_end || batch->event_count == batch->event_capacity)
		return false;
	batch->limit += BATCH_STEP;
	return true;
}

static int deliver_ranges(const struct flow_sink *sink, const struct trace_source *source,
			  const struct instruction_range *from, const struct instruction_range *to)
{
	return from < to && sink->ranges ? sink->ranges(sink->ctx, source, from, to - from) : 0;
}

int batch_deliver(struct batch *batch, const struct flow_sink *sink,
		  const struct trace_source *source)
{
	const struct instruction_range *from = batch->ranges;
	int status = 0;

	for (size_t i = 0; i < batch->event_count && status >= 0; i++) {
		status = deliver_ranges(sink, source, from, batch->events[i].before);
		from = batch->events[i].before;
		if (status >= 0 && sink->event)
			status = sink->event(sink->ctx, source, &batch->events[i].event);
	}
	if (status >= 0)
		status = deliver_ranges(sink, source, from, batch->next);
	batch_empty(batch);
	return status < 0 ? status : 0;
}

void batch_add_event(struct batch *batch, const struct flow_event *event)
{
	batch->events[batch->event_count++] = (struct batched_event){ batch->next, *event };
	if (batch->event_count == batch->event_capacity)
		batch->at_limit(batch);
}
