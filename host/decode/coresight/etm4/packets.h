/* The commonest ETMv4 and ETE packets, for the parser and for the flow decoder's inner loop. */
#pragma once

#include "base/util.h"
#include "decode/coresight/parser.h"

#define ETM4_EXACT_MATCH 0x90 /* to 0x92 */
#define ETM4_SHORT_IS0   0x95
#define ETM4_SHORT_IS1   0x96
#define ETM4_LONG32_IS0  0x9a
#define ETM4_LONG32_IS1  0x9b
#define ETM4_LONG64_IS0  0x9d
#define ETM4_LONG64_IS1  0x9e
#define ETM4_FIRST_ATOM  0xc0 /* to 0xff */

#define ETM4_ATOMS_MAX 24

struct etm4_atoms {
	uint32_t bits; /* the oldest is bit 0, and E is 1 */
	uint8_t count;
	uint8_t format;
};

/* By header, from ETM4_FIRST_ATOM. */
extern const struct etm4_atoms etm4_atom_table[64];

static inline void etm4_push_address(struct packet_parser *parser, uint64_t address, uint8_t isa)
{
	parser->addresses[2] = parser->addresses[1];
	parser->addresses[1] = parser->addresses[0];
	parser->addresses[0] = address;
	parser->isas[2] = parser->isas[1];
	parser->isas[1] = parser->isas[0];
	parser->isas[0] = isa;
}

static inline void etm4_match_address(struct packet_parser *parser, unsigned int index)
{
	etm4_push_address(parser, parser->addresses[index], parser->isas[index]);
}

/* Returns the size of the payload, 1 or 2. */
static inline size_t etm4_short_address(struct packet_parser *parser, const uint8_t *payload,
					bool thumb)
{
	unsigned int shift = thumb ? 1 : 2, wide = payload[0] >> 7;
	uint64_t update = ((payload[0] & 0x7f) | payload[1] << 7) << shift;
	uint64_t mask = (0x80u << (shift + 8 * wide)) - 1;

	etm4_push_address(parser, (parser->addresses[0] & ~mask) | (update & mask),
			  thumb ? ISA_T32 : ISA_A32);
	return 1 + wide;
}

/* `size` is 4 or 8. Outside AArch64 there is no upper half to keep. */
static inline void etm4_long_address(struct packet_parser *parser, const uint8_t *payload,
				     size_t size, bool thumb)
{
	uint32_t word = read_le32(payload);
	uint64_t address = thumb ? (word & 0xffffff00) | (word & 0x7f) << 1 :
				   (word & 0xffff0000) | (word & 0x7f00) << 1 | (word & 0x7f) << 2;

	if (size == 8)
		address |= (uint64_t)read_le32(payload + 4) << 32;
	else if (parser->context.aarch64)
		address |= parser->addresses[0] & ~(uint64_t)UINT32_MAX;
	etm4_push_address(parser, address, thumb ? ISA_T32 : ISA_A32);
}
