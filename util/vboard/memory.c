#include "vboard/memory.h"

#include <sys/mman.h>

/* The classifier reads 4 bytes, even for a 2-byte Thumb instruction at the end of a region. */
#define READ_PADDING 2

int memory_add(struct memory *memory, const struct memory_range *range, struct diag *diag)
{
	void *bytes = mmap(NULL, range->size + READ_PADDING, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes == MAP_FAILED)
		return diag_no_memory(diag);
	memory->regions[memory->count++] = (struct memory_region){ *range, bytes };
	return 0;
}

void memory_free(struct memory *memory)
{
	for (unsigned int n = 0; n < memory->count; n++)
		munmap(memory->regions[n].bytes, memory->regions[n].range.size + READ_PADDING);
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
