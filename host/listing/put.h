/* Appends to a line several times as fast as printf. Each function returns the new end. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline char *put(char *out, const char *text)
{
	return mempcpy(out, text, strlen(text));
}

static inline char *put_digits(char *out, uint64_t value, unsigned int width, const char *digits)
{
	unsigned int count = (67 - __builtin_clzll(value | 1)) / 4;

	if (count < width)
		count = width;
	for (unsigned int i = count; i--; value >>= 4)
		out[i] = digits[value & 15];
	return out + count;
}

/* At least `width` digits, with no prefix. */
static inline char *put_hex(char *out, uint64_t value, unsigned int width)
{
	return put_digits(out, value, width, "0123456789abcdef");
}

static inline char *put_upper_hex(char *out, uint64_t value, unsigned int width)
{
	return put_digits(out, value, width, "0123456789ABCDEF");
}

static inline unsigned int decimal_length(uint64_t value)
{
	unsigned int count = 1;

	for (uint64_t limit = 10; count < 20 && value >= limit; limit *= 10)
		count++;
	return count;
}

static inline char *put_decimal(char *out, uint64_t value)
{
	char *end = out + decimal_length(value), *at = end;

	for (; value >= 100; value /= 100) {
		unsigned int pair = value % 100;

		*--at = '0' + pair % 10;
		*--at = '0' + pair / 10;
	}
	*--at = '0' + value % 10;
	if (value >= 10)
		*--at = '0' + value / 10;
	return end;
}
