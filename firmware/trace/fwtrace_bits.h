/* Packs numbers into the payload of a C line, as docs/formats/packed.md describes. */
#pragma once

#include "fwtrace_frame.h"
#include "fwtrace_port.h"
#include "fwtrace_wire.h"

#define FWTRACE_PAYLOAD_BYTES                                                       \
	((FWTRACE_WIRE_COLUMNS - FWTRACE_WIRE_HEAD_SIZE - FWTRACE_WIRE_TAIL_SIZE) * \
	 FWTRACE_WIRE_DIGIT_BITS / 8)
#define FWTRACE_PAYLOAD_BITS (8 * FWTRACE_PAYLOAD_BYTES)

struct fwtrace_bits {
	struct fwtrace_frames writer;
	unsigned int count; /* bits put so far; any past FWTRACE_PAYLOAD_BITS are not stored */
	uint8_t bytes[FWTRACE_PAYLOAD_BYTES];
};

FWTRACE_SKIP static void fwtrace_write_line(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	fwtrace_port_write(bytes, size);
}

FWTRACE_INLINE void fwtrace_bits_init(struct fwtrace_bits *bits, char stream)
{
	bits->writer.write = fwtrace_write_line;
	bits->writer.stream = stream;
	bits->count = 0;
}

FWTRACE_SKIP static void fwtrace_put_bit(struct fwtrace_bits *bits, uintptr_t value)
{
	unsigned int at = bits->count++;

	if (at < FWTRACE_PAYLOAD_BITS) {
		uint8_t *byte = &bits->bytes[at / 8];

		*byte = (uint8_t)((*byte & ((1u << at % 8) - 1)) | (value & 1) << at % 8);
	}
}

/* Puts the low `width` bits, then two at a time. A bit after each group says if more follow. */
FWTRACE_SKIP static void fwtrace_put_number(struct fwtrace_bits *bits, uintptr_t value,
					    unsigned int width)
{
	do {
		for (; width; width--, value >>= 1)
			fwtrace_put_bit(bits, value);
		fwtrace_put_bit(bits, value != 0);
		width = FWTRACE_WIRE_GROUP_BITS;
	} while (value);
}

/* Puts the number that starts every line. `last` marks the line that ends a flush. */
FWTRACE_INLINE void fwtrace_put_version(struct fwtrace_bits *bits, bool last)
{
	unsigned int flags =
		(sizeof(void *) == 8) * FWTRACE_WIRE_FLAG_64_BIT | last * FWTRACE_WIRE_FLAG_LAST;

	fwtrace_put_number(bits, FWTRACE_WIRE_PACKED_VERSION << FWTRACE_WIRE_VERSION_SHIFT | flags,
			   FWTRACE_WIRE_FLAGS_WIDTH);
}

/*
 * Zigzag encoding: the sign goes in bit 0, so a small difference of either sign is a small number.
 */
FWTRACE_SKIP static void fwtrace_put_difference(struct fwtrace_bits *bits, uintptr_t difference)
{
	uintptr_t sign = (uintptr_t)((__INTPTR_TYPE__)difference >> (8 * sizeof(difference) - 1));

	fwtrace_put_number(bits, difference << 1 ^ sign, FWTRACE_WIRE_ADDRESS_WIDTH);
}

FWTRACE_INLINE void fwtrace_send_bits(struct fwtrace_bits *bits)
{
	fwtrace_frame_binary(&bits->writer, bits->bytes, (bits->count + 7) / 8);
	bits->count = 0;
}
