/* Writes the 6-bit digits of R and S lines, and the numbers that they make. */
#pragma once

#include "fwtrace_frame.h"
#include "fwtrace_wire.h"

#define FWTRACE_DIGIT(value) ((char)(FWTRACE_WIRE_FIRST_DIGIT + (value)))
#define FWTRACE_NUMBER_MAX   ((8 * sizeof(uintptr_t) + 4) / 5) /* digits */

__attribute__((__unused__)) FWTRACE_SKIP static char *fwtrace_put_number(char *at, uintptr_t value)
{
	for (; value >= FWTRACE_WIRE_DIGIT_MORE; value >>= FWTRACE_WIRE_DIGIT_VALUE_BITS)
		*at++ = FWTRACE_DIGIT(FWTRACE_WIRE_DIGIT_MORE + value % FWTRACE_WIRE_DIGIT_MORE);
	*at++ = FWTRACE_DIGIT(value);
	return at;
}

/* The sign goes in bit 0, so a small difference of either sign is a small number. */
FWTRACE_INLINE uintptr_t fwtrace_distance(uintptr_t from, uintptr_t to)
{
	return (to - from) << 1 ^ -((to - from) >> (8 * sizeof(to) - 1));
}

/* Makes a wire line of a payload that ends at `end`. Returns its size, with the newline. */
FWTRACE_INLINE size_t fwtrace_enclose_payload(char *line, char stream, uint32_t number, char *end)
{
	line[0] = FWTRACE_WIRE_PREFIX;
	line[1] = stream;
	*fwtrace_put_hex(line + 2, number, 4) = '{';
	*end = '}';
	*fwtrace_put_hex(end + 1, fwtrace_checksum(line + 1, end), 4) = '\n';
	return (size_t)(end - line) + FWTRACE_WIRE_TAIL_SIZE + 1;
}
