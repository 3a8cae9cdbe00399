/* The heap blocks that are still allocated, totalled by the function that allocated them. */
#pragma once

#include "model/events.h"

#define HEAP_BLOCKS_MAX 1000000

struct heap_caller {
	const struct function *function; /* NULL if unknown */
	uint64_t allocations, failures;
	uint64_t blocks, bytes; /* still allocated */
	uint64_t in_doubt;      /* those of the blocks that may have been freed in a gap */
};

/* All zero is empty. */
struct heap {
	ARRAY(struct heap_caller) callers;
	uint64_t bytes; /* in `blocks` */
	struct live_block *blocks;
	uint64_t gaps, stage_run;
};

/* Takes a KERNEL_ALLOCATED or a KERNEL_FREED. */
int heap_event(struct heap *heap, const struct events *events, const struct kernel_event *event);
void heap_gap(struct heap *heap);
void heap_free(struct heap *heap);
