#include "capture/log/dump_lz4.h"

#include <lz4.h>

void dump_lz4_add(struct dump_lz4 *lz4, uint32_t index, const uint8_t *bytes, size_t size)
{
	if (index != lz4->next_index || size > sizeof(lz4->lines) - lz4->size)
		lz4->size = 0;
	lz4->next_index = index + 1;
	memcpy(lz4->lines + lz4->size, bytes, size);
	lz4->size += size;
}

bool dump_lz4_end_block(struct dump_lz4 *lz4, struct dump_lz4_block *block)
{
	size_t held = lz4->size;

	lz4->size = 0;
	if (held < FWTRACE_WIRE_DUMP_TRAILER_SIZE)
		return false;

	size_t packed_size = held - FWTRACE_WIRE_DUMP_TRAILER_SIZE;
	const uint8_t *trailer = lz4->lines + packed_size;

	block->length = read_le16(trailer + 2);
	block->offset = read_le32(trailer + 4);
	if (read_le16(trailer) != packed_size || block->length > sizeof(block->bytes))
		return false;

	int size = LZ4_decompress_safe((const char *)lz4->lines, (char *)block->bytes,
				       (int)packed_size, sizeof(block->bytes));

	block->size = MAX(size, 0);
	return size >= 0 && block->size <= block->length;
}
