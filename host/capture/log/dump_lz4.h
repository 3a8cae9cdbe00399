/* The blocks of a compressed dump: docs/formats/dump.md. */
#pragma once

#include "base/util.h"
#include "fwtrace_wire.h"

/* LZ4 can make data a little longer. */
#define DUMP_LZ4_LINES_SIZE (2 * FWTRACE_WIRE_DUMP_BLOCK_BYTES)

struct dump_lz4_block {
	uint32_t offset, length; /* the part of the buffer that it stands for */
	size_t size;             /* of `bytes`, which have no formatter frames */
	uint8_t bytes[FWTRACE_WIRE_DUMP_BLOCK_BYTES];
};

/* The payloads since the last block's end or the last missing line. All zero at a dump's start. */
struct dump_lz4 {
	uint32_t next_index;
	size_t size;
	uint8_t lines[DUMP_LZ4_LINES_SIZE];
};

/* Takes the payload of line `index`, which is later than any before. */
void dump_lz4_add(struct dump_lz4 *lz4, uint32_t index, const uint8_t *bytes, size_t size);
/* Decompresses the block that the last line ended. False if it is incomplete or invalid. */
bool dump_lz4_end_block(struct dump_lz4 *lz4, struct dump_lz4_block *block);
