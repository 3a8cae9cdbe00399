/* PTM's atom packets, for the parser and for the flow decoder's inner loop. */
#pragma once

#include <stdint.h>

struct ptm_atoms {
	uint8_t bits; /* the oldest is bit 0, and E is 1 */
	uint8_t count;
};

/* Without cycle counts. In the header a set bit is an N atom, and the oldest is the highest. */
static inline struct ptm_atoms ptm_atoms(uint8_t header)
{
	unsigned int count = 30 - __builtin_clz((header & 0x78) | 0x04);
	unsigned int reversed = (header & 0x02) << 3 | (header & 0x04) << 1 | (header & 0x08) >> 1 |
				(header & 0x10) >> 3 | (header & 0x20) >> 5;

	return (struct ptm_atoms){ (reversed ^ 0x1f) >> (5 - count), count };
}
