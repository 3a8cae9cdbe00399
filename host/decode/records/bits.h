/* Reads the numbers in an R or C line. docs/formats/packed.md describes them. */
#pragma once

#include "base/util.h"
#include "capture/log/console.h"

#define PACKED_VERSION 1

struct bits {
	uint8_t bytes[CONSOLE_PAYLOAD_MAX + 8];
	size_t at, size;
	bool bad; /* a number ran past the end, or past 64 bits */
	/* From the number that starts every line: */
	unsigned int version, pointer_size;
	bool last;
};

/* At most 32 at a time. */
static inline uint64_t bits_take(struct bits *bits, unsigned int count)
{
	if (unlikely(bits->at + count > bits->size)) {
		bits->bad = true;
		return 0;
	}

	uint64_t value = read_le64(&bits->bytes[bits->at / 8]) >> bits->at % 8;

	bits->at += count;
	return value & ((1ull << count) - 1);
}

static inline uint64_t bits_number(struct bits *bits, unsigned int width)
{
	uint64_t value = bits_take(bits, width);

	for (; bits_take(bits, 1); width += 2) {
		if (unlikely(width >= 64)) {
			bits->bad = true;
			break;
		}
		value |= bits_take(bits, 2) << width;
	}
	return value;
}

/* An address, given as its difference from another. */
static inline uint64_t bits_address(struct bits *bits, unsigned int width, uint64_t from)
{
	uint64_t step = bits_number(bits, width);
	uint64_t address = from + (step >> 1 ^ -(step & 1));

	return bits->pointer_size == 4 ? (uint32_t)address : address;
}

/* The rest of the last byte is padding, and nothing else is that short. */
static inline bool bits_more(const struct bits *bits)
{
	return !bits->bad && bits->size - bits->at >= 8;
}

static inline void bits_open(struct bits *bits, const struct wire_line *frame)
{
	*bits = (struct bits){ 0 };

	int size = wire_line_unpack(frame, bits->bytes);

	bits->size = size < 0 ? 0 : 8 * (size_t)size;

	uint64_t first = bits_number(bits, 3);

	bits->version = MIN(first >> 2, UINT16_MAX);
	bits->pointer_size = first & 2 ? 8 : 4;
	bits->last = first & 1;
}
