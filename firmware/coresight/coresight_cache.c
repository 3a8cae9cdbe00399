/* Cache maintenance, for memory that trace hardware writes or that has to survive a reset. */
#include "coresight_driver.h"

static void flush_lines(uintptr_t start, size_t size)
{
	size_t line = coresight_cache_line(), before = start & (line - 1);

	coresight_barrier();
	/* By offset, since the memory may end at the top of the address space. */
	for (size_t offset = 0; offset < before + size; offset += line)
		coresight_flush_line(start - before + offset);
	coresight_barrier();
}

void coresight_flush_cache(struct coresight *cs, const void *memory, size_t size)
{
	flush_lines((uintptr_t)memory, size);
	if (!cs->flush_outer_cache)
		return;
	cs->flush_outer_cache(cs->ctx, (uintptr_t)memory, size);
	/* The inner cache may have fetched stale lines from the outer one meanwhile. */
	flush_lines((uintptr_t)memory, size);
}
