/* Reads and prints the kinds of field that several protocols have. */
#pragma once

#include "base/put.h"
#include "base/util.h"
#include "decode/coresight/parser.h"

/* One packet being read. PACKET_SIZE_MAX bytes are readable, so nothing checks for the end. */
struct packet_reader {
	const uint8_t *next;
	struct packet_parser *parser;
	const struct trace_source *source;
	struct packet *packet;
};

/* Reads the rest of an A-sync, after its first zero. More than `zeros_max` is a bad sequence. */
enum packet_kind read_async(struct packet_reader *in, size_t zeros_max);

static inline uint64_t low_bits(uint64_t value, unsigned int count)
{
	return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static inline uint64_t replace_low_bits(uint64_t old, uint64_t update, unsigned int count)
{
	return old ^ low_bits(old ^ update, count);
}

static inline uint32_t source_register(const struct packet_reader *in, enum trace_register reg)
{
	return in->source->registers[reg];
}

static inline uint8_t read_byte(struct packet_reader *in)
{
	return *in->next++;
}

static inline uint64_t read_fixed(struct packet_reader *in, unsigned int size)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (uint64_t)read_byte(in) << 8 * i;
	return value;
}

/* Seven bits a byte, for as long as bit 7 is set. The last possible byte has no such bit. */
static inline uint64_t read_continued(struct packet_reader *in, unsigned int width,
				      uint8_t *bits_read)
{
	uint64_t value = 0;
	unsigned int shift = 0;
	uint8_t byte;

	do {
		byte = read_byte(in);
		if (width - shift <= 8) {
			*bits_read = width;
			return low_bits(value | (uint64_t)byte << shift, width);
		}
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	*bits_read = shift;
	return value;
}

static inline uint32_t read_count(struct packet_reader *in, unsigned int width)
{
	uint8_t bits_read;

	return read_continued(in, width, &bits_read);
}

static inline void read_timestamp(struct packet_reader *in, unsigned int width)
{
	struct packet *packet = in->packet;
	uint64_t update = read_continued(in, width, &packet->updated_bits);

	packet->value = replace_low_bits(in->parser->timestamp, update, packet->updated_bits);
	in->parser->timestamp = packet->value;
}

static inline void set_cycles(struct packet *packet, uint32_t cycles)
{
	packet->cycles = cycles;
	packet->flags |= HAS_CYCLES;
}

static inline char *put_atoms(char *out, const struct packet *packet)
{
	static const char fours[][5] = { "NNNN", "ENNN", "NENN", "EENN", "NNEN", "ENEN",
					 "NEEN", "EEEN", "NNNE", "ENNE", "NENE", "EENE",
					 "NNEE", "ENEE", "NEEE", "EEEE" };
	unsigned int atoms = packet->atoms, count = packet->atom_count;

	for (unsigned int i = 0; i < count; i += 4)
		memcpy(out + i, fours[atoms >> i & 15], 4);
	return out + count;
}

/* A digit of which no bit is known is a question mark, and then the known bits are named. */
static inline char *put_known_address(char *out, const struct packet *packet, unsigned int digits)
{
	if (likely(!packet->unknown_bits))
		return put_upper_hex(out, packet->address, digits);

	unsigned int known_bits = 4 * digits - packet->unknown_bits;
	/* Like OpenCSD, take an address for a 32-bit one until it is known to be longer. */
	unsigned int width = known_bits < 32 ? 32 : 64;
	char *end = put_upper_hex(out, packet->address, width / 4);

	memset(out, '?', (width - known_bits) / 4);
	return put(put_decimal(put(end, " ("), known_bits - 1), ":0)");
}

/* The part of a compressed value that the packet itself held. */
static inline char *put_updated_bits(char *out, uint64_t value, unsigned int count)
{
	if (!count || count >= 64)
		return out;
	return put(put_upper_hex(put(out, " ~[0x"), value & ((UINT64_C(1) << count) - 1), 1), "]");
}
