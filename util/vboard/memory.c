#include "vboard/memory.h"

#include <sys/mman.h>

/* So that a whole word can be read at the last Thumb instruction. */
#define SLACK 2

int memory_add(struct memory *memory, const struct memory_range *range, struct diag *diag)
{
	void *bytes = mmap(NULL, range->size + SLACK, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes == MAP_FAILED)
		return diag_no_memory(diag);
	memory->regions[memory->count++] = (struct memory_region){ *range, bytes };
	return 0;
}

void memory_free(struct memory *memory)
{
	for (unsigned int n = 0; n < memory->count; n++)
		munmap(memory->regions[n].bytes, memory->regions[n].range.size + SLACK);
	memory->count = 0;
}

uint8_t *memory_at(const struct memory *memory, uint64_t address, uint64_t size)
{
	for (unsigned int n = 0; n < memory->count; n++) {
		const struct memory_region *region = &memory->regions[n];
		uint64_t offset = address - region->range.base;

		if (offset < region->range.size && size <= region->range.size - offset)
			return region->bytes + offset;
	}
	return NULL;
}
