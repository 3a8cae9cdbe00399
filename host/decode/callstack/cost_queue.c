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

/* How far a cost has been shared out. */
struct sharing {
	double each; /* instruction */
	int64_t instructions, given;
};

/* Rounds the running sum and not each share, so that the shares add up. */
static inline int64_t next_share(struct sharing *sharing, const struct instruction_range *range)
{
	int64_t before = sharing->given;

	sharing->instructions += range->count;
	sharing->given = llrint((double)sharing->instructions * sharing->each);
	return sharing->given - before;
}

static int pass_ranges(struct cost_queue *queue, struct sharing *sharing, size_t from, size_t until)
{
	const struct flow_sink *next = &queue->next;
	struct instruction_range *first = queue->ranges.items + from;
	struct instruction_range *end = queue->ranges.items + until;
	int err = 0;

	for (struct instruction_range *range = first; range < end; range++) {
		int64_t share = next_share(sharing, range);

		range->cycles = (uint32_t)share;
		range->has_cycles = true;
		if (likely(share <= UINT32_MAX))
			continue;
		if (range > first)
			err = next->ranges(next->ctx, queue->source, first, range - first);
		range->cycles = 0;
		queue->extra_cost = MIN(share, RANGE_COST_MAX);
		if (!err)
			err = next->ranges(next->ctx, queue->source, range, 1);
		queue->extra_cost = 0;
		first = range + 1;
		if (err)
			return err;
	}
	return first < end ? next->ranges(next->ctx, queue->source, first, end - first) : 0;
}

int cost_queue_flush(struct cost_queue *queue, uint64_t cost)
{
	const struct flow_sink *next = &queue->next;
	struct sharing sharing = { 0 };
	size_t done = 0;
	int err = 0;

	if (queue->instructions)
		sharing.each = (double)MIN(cost, INT64_MAX / 2) / (double)queue->instructions;
	for (size_t i = 0; !err && i <= queue->events.count; i++) {
		bool is_event = i < queue->events.count;
		size_t until =
			is_event ? queue->events.items[i].ranges_before : queue->ranges.count;

		if (until > done)
			err = pass_ranges(queue, &sharing, done, until);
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
