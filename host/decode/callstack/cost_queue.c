#include "decode/callstack/cost_queue.h"

#include <math.h>

int cost_queue_ranges(struct cost_queue *queue, const struct instruction_range *ranges,
		      size_t count)
{
	int err = queue->ranges.count >= HELD_MAX ? cost_queue_flush_costless(queue) : 0;

	if (err || !count)
		return err;
	if (!array_reserve(&queue->ranges, queue->ranges.count + count))
		return ERR_MEMORY;
	memcpy(queue->ranges.items + queue->ranges.count, ranges, count * sizeof(*ranges));
	queue->ranges.count += count;
	for (size_t i = 0; i < count; i++)
		queue->instructions += ranges[i].count;
	return 0;
}

int cost_queue_event(struct cost_queue *queue, const struct flow_event *event)
{
	int err = queue->events.count >= HELD_MAX ? cost_queue_flush_costless(queue) : 0;

	if (err)
		return err;
	return array_push(&queue->events, (struct held_event){ queue->ranges.count, *event }) ?
		       0 :
		       ERR_MEMORY;
}

/* Rounds the running sum and not each share, so that the shares add up. */
static void share_out(struct cost_queue *queue, uint64_t cost)
{
	double each = queue->instructions ?
			      (double)MIN(cost, INT64_MAX / 2) / (double)queue->instructions :
			      0;
	int64_t instructions = 0, given = 0;

	for (size_t i = 0; i < queue->ranges.count; i++) {
		struct instruction_range *range = &queue->ranges.items[i];

		instructions += range->count;
		range->cycles = MIN(llrint((double)instructions * each) - given, UINT32_MAX);
		range->has_cycles = true;
		given += range->cycles;
	}
}

int cost_queue_flush(struct cost_queue *queue, uint64_t cost)
{
	const struct flow_sink *next = &queue->next;
	size_t done = 0;
	int err = 0;

	share_out(queue, cost);
	for (size_t i = 0; !err && i <= queue->events.count; i++) {
		bool is_event = i < queue->events.count;
		size_t until =
			is_event ? queue->events.items[i].ranges_before : queue->ranges.count;

		if (until > done)
			err = next->ranges(next->ctx, queue->source, queue->ranges.items + done,
					   until - done);
		if (!err && is_event)
			err = next->event(next->ctx, queue->source, &queue->events.items[i].event);
		done = until;
	}
	queue->ranges.count = queue->events.count = queue->instructions = 0;
	return err;
}

int cost_queue_flush_costless(struct cost_queue *queue)
{
	queue->costless_instructions += queue->instructions;
	return cost_queue_flush(queue, 0);
}

void cost_queue_free(struct cost_queue *queue)
{
	free(queue->ranges.items);
	free(queue->events.items);
}
