/* Cache maintenance, for memory that trace hardware writes or that has to survive a reset. */
#include "coresight_driver.h"

static void flush_lines(uintptr_t start, size_t size)
{
	size_t line = coresight_cache_line();

	coresight_barrier();
	for (uintptr_t at = start & ~(line - 1); at < start + size; at += line)
		coresight_flush_line(at);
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
