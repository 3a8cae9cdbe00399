/* Reads the numbers in an R or C line. docs/formats/packed.md describes them. */
#pragma once

#include "base/util.h"
#include "capture/log/console.h"

struct bits {
	uint8_t bytes[CONSOLE_PAYLOAD_MAX + 8];
	size_t at, size; /* in bits */
	bool malformed;  /* a number ran past the end, or past 64 bits */
	/* From the number that starts every line: */
	unsigned int version, pointer_size;
	bool ends_flush;
};

/* Reads `count` bits, at most 32. */
static inline uint64_t bits_take(struct bits *bits, unsigned int count)
{
	if (unlikely(bits->at + count > bits->size)) {
		bits->malformed = true;
		return 0;
	}

	uint64_t value = read_le64(&bits->bytes[bits->at / 8]) >> bits->at % 8;

	bits->at += count;
	return value & ((1ull << count) - 1);
}

static inline uint64_t bits_number(struct bits *bits, unsigned int width)
{
	uint64_t value = bits_take(bits, width);

	for (; bits_take(bits, 1); width += FWTRACE_WIRE_GROUP_BITS) {
		if (unlikely(width >= 64)) {
			bits->malformed = true;
			break;
		}
		value |= bits_take(bits, FWTRACE_WIRE_GROUP_BITS) << width;
	}
	return value;
}

/* Reads an address, which is sent as its zigzag-encoded difference from `from`. */
static inline uint64_t bits_address(struct bits *bits, uint64_t from)
{
	uint64_t step = bits_number(bits, FWTRACE_WIRE_ADDRESS_WIDTH);
	uint64_t address = from + (uint64_t)unfold_sign(step);

	return bits->pointer_size == 4 ? (uint32_t)address : address;
}

/* Whether another event or arc follows. Each has at least 8 bits, so fewer are padding. */
static inline bool bits_more(const struct bits *bits)
{
	return !bits->malformed && bits->size - bits->at >= 8;
}

static inline void bits_open(struct bits *bits, const struct wire_line *line)
{
	*bits = (struct bits){ 0 };

	int size = wire_line_unpack(line, bits->bytes);

	bits->size = size < 0 ? 0 : 8 * (size_t)size;

	uint64_t first = bits_number(bits, FWTRACE_WIRE_FLAGS_WIDTH);

	bits->version = MIN(first >> FWTRACE_WIRE_VERSION_SHIFT, UINT16_MAX);
	bits->pointer_size = first & FWTRACE_WIRE_FLAG_64_BIT ? 8 : 4;
	bits->ends_flush = first & FWTRACE_WIRE_FLAG_LAST;
}
