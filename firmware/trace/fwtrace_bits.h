/* Packs numbers into the payload of a frame, as docs/formats/packed.md describes. */
#pragma once

#include "fwtrace_frame.h"
#include "fwtrace_port.h"

#define FWTRACE_PACKED_VERSION 1
#define FWTRACE_ADDRESS_WIDTH  11
#define FWTRACE_PAYLOAD_BITS   (8 * FWTRACE_FRAME_BINARY_MAX)

struct fwtrace_bits {
	struct fwtrace_frames frames;
	unsigned int count; /* may pass FWTRACE_PAYLOAD_BITS; the bits beyond are not kept */
	uint8_t bytes[FWTRACE_FRAME_BINARY_MAX];
};

FWTRACE_SKIP static void fwtrace_write_line(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	fwtrace_port_write(bytes, size);
}

FWTRACE_INLINE void fwtrace_bits_init(struct fwtrace_bits *bits, char stream)
{
	bits->frames.write = fwtrace_write_line;
	bits->frames.stream = stream;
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

/* The low `width` bits, then two more at a time, each group followed by whether more follow. */
FWTRACE_SKIP static void fwtrace_put_number(struct fwtrace_bits *bits, uintptr_t value,
					    unsigned int width)
{
	do {
		for (; width; width--, value >>= 1)
			fwtrace_put_bit(bits, value);
		fwtrace_put_bit(bits, value != 0);
		width = 2;
	} while (value);
}

/* The number that starts every line. `last` closes a flush. */
FWTRACE_INLINE void fwtrace_put_version(struct fwtrace_bits *bits, bool last)
{
	fwtrace_put_number(bits, FWTRACE_PACKED_VERSION << 2 | (sizeof(void *) == 8) << 1 | last,
			   3);
}

/* The sign goes in bit 0, so that a short step either way is a small number. */
FWTRACE_SKIP static void fwtrace_put_difference(struct fwtrace_bits *bits, uintptr_t step)
{
	uintptr_t sign = (uintptr_t)((intptr_t)step >> (8 * sizeof(step) - 1));

	fwtrace_put_number(bits, step << 1 ^ sign, FWTRACE_ADDRESS_WIDTH);
}

FWTRACE_INLINE void fwtrace_send_bits(struct fwtrace_bits *bits)
{
	fwtrace_frame_binary(&bits->frames, bits->bytes, (bits->count + 7) / 8);
	bits->count = 0;
}
