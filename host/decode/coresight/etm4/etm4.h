/* What the files of the ETMv4 and ETE decoder share. ETE extends ETMv4. */
#pragma once

#include "decode/coresight/packet_fields.h"
#include "decode/coresight/registers.h"
#include "decode/flow/flow_decoder.h"

#define ETM4_EXACT_MATCH 0x90 /* to 0x92 */
#define ETM4_SHORT_IS0   0x95
#define ETM4_SHORT_IS1   0x96
#define ETM4_LONG32_IS0  0x9a
#define ETM4_LONG32_IS1  0x9b
#define ETM4_LONG64_IS0  0x9d
#define ETM4_LONG64_IS1  0x9e
#define ETM4_FIRST_ATOM  0xc0 /* to 0xff */

#define ETM4_ASYNC_ZEROS       11
#define ETM4_ATOMS_MAX         24
#define SPECULATION_QUEUE_SIZE 1024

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

/* An address is A64 or A32 according to the context, which may come before or after it. */
static inline enum isa etm4_isa_in_context(const struct walk_state *state, enum isa traced)
{
	if (traced == ISA_T32)
		return ISA_T32;
	return state->context.aarch64 ? ISA_A64 : ISA_A32;
}

/* The queue holds every packet from the oldest uncommitted P0 element on. */
struct etm4_state {
	struct packet exception; /* waits for its address, if it has HAS_EXCEPTION */
	uint32_t depth;          /* the P0 elements in the queue */
	uint32_t head, tail;
	uint32_t unused;
	struct packet queue[SPECULATION_QUEUE_SIZE];
};

static inline struct etm4_state *etm4_state(const struct flow_decoder *decoder)
{
	return protocol_state(decoder);
}

int etm4_parse(struct packet_reader *in, uint8_t header);
char *etm4_format(char *out, const struct trace_source *source, const struct packet *packet);
void etm4_follow(struct flow_decoder *decoder, const struct packet *packet);
void etm4_flush(struct flow_decoder *decoder);
/* Moves the queue to the start of its array. Returns the bytes of the state that are in use. */
size_t etm4_compact(struct flow_decoder *decoder);
/* Acts on an element that has been committed. */
void etm4_execute(struct flow_decoder *decoder, const struct packet *packet);
bool etm4_can_walk(const struct flow_decoder *decoder);
const uint8_t *etm4_fast_path(struct flow_decoder *decoder, const uint8_t *bytes,
			      const uint8_t *end);
const uint8_t *etm4_packet_of_atom(const uint8_t *last, unsigned int atoms_left);
