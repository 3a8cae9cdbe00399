#include "analysis/schedule/heap.h"

#include "base/hash.h"

struct live_block {
	UT_hash_handle hh;
	uint64_t address, size;
	size_t caller; /* its index */
	uint64_t gaps; /* before it was allocated */
};

static void release(struct heap *heap, uint64_t address)
{
	struct live_block *block;

	HASH_FIND(hh, heap->blocks, &address, sizeof(address), block);
	if (!block)
		return;

	struct heap_caller *caller = &heap->callers.items[block->caller];

	caller->blocks--;
	caller->bytes -= block->size;
	caller->in_doubt -= block->gaps != heap->gaps;
	heap->bytes -= block->size;
	HASH_DEL(heap->blocks, block);
	free(block);
}

static int allocate(struct heap *heap, const struct heap_block *new)
{
	size_t index = 0;

	while (index < heap->callers.count && heap->callers.items[index].function != new->caller)
		index++;
	if (index == heap->callers.count &&
	    !array_push(&heap->callers, (struct heap_caller){ .function = new->caller }))
		return ERR_MEMORY;

	struct heap_caller *caller = &heap->callers.items[index];

	if (!new->address) {
		caller->failures++;
		return 0;
	}

	struct live_block *block =
		HASH_ADD_NEW(heap->blocks, address, &new->address, sizeof(new->address));

	if (!block)
		return ERR_MEMORY;
	block->size = new->size;
	block->caller = index;
	block->gaps = heap->gaps;
	caller->allocations++;
	caller->blocks++;
	caller->bytes += new->size;
	heap->bytes += new->size;
	return 0;
}

int heap_event(struct heap *heap, const struct events *events, const struct kernel_event *event)
{
	/* Each run of a stage has a new heap. What the last one left stays in the totals. */
	if (heap->stage_run != events->stage_runs) {
		heap->stage_run = events->stage_runs;
		heap->bytes = 0;
		HASH_RELEASE(heap->blocks, free);
	}
	/* An address that is allocated again must have been freed. */
	release(heap, event->block.address);
	if (event->kind == KERNEL_FREED)
		return 0;
	if (HASH_COUNT(heap->blocks) == HEAP_BLOCKS_MAX)
		return diag_fail(events->diag, ERR_LIMIT, "%s: more than %d heap blocks at once",
				 events->capture, HEAP_BLOCKS_MAX);
	return allocate(heap, &event->block);
}

void heap_gap(struct heap *heap)
{
	heap->gaps++;
	for (size_t i = 0; i < heap->callers.count; i++)
		heap->callers.items[i].in_doubt = heap->callers.items[i].blocks;
}

void heap_free(struct heap *heap)
{
	HASH_RELEASE(heap->blocks, free);
	free(heap->callers.items);
}
