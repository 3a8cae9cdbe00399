/* Each protocol's part of a packet's line, and the fields that they share. */
#pragma once

#include "base/put.h"
#include "decode/coresight/packet.h"

/* Each writes what follows the packet's bytes, and returns the end. */
char *etm3_describe(char *out, const struct trace_source *source, const struct packet *packet);
char *ptm_describe(char *out, const struct trace_source *source, const struct packet *packet);
char *etm4_describe(char *out, const struct trace_source *source, const struct packet *packet);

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

/* The part of a compressed value that the packet itself held. */
static inline char *put_updated_bits(char *out, uint64_t value, unsigned int count)
{
	if (!count || count >= 64)
		return out;
	return put(put_upper_hex(put(out, " ~[0x"), value & ((UINT64_C(1) << count) - 1), 1), "]");
}
