/*
 * Appends to a line several times as fast as printf. Each function returns the new end, and may
 * write over the 8 characters that follow it.
 */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline char *put(char *out, const char *text)
{
	return mempcpy(out, text, strlen(text));
}

/* Spreads the digits over the bytes of a word, and turns them all into characters at once. */
static inline void put_eight_digits(char *out, uint32_t value, char ten)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t digits = value, letters;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	letters = (digits + 6 * ones) >> 4 & ones;
	digits = htobe64(digits + '0' * ones + (ten - '9' - 1) * letters);
	memcpy(out, &digits, sizeof(digits));
}

static inline char *put_digits(char *out, uint64_t value, unsigned int width, char ten)
{
	unsigned int count = (67 - __builtin_clzll(value | 1)) / 4;

	if (count < width)
		count = width;
	value <<= 64 - 4 * count;
	put_eight_digits(out, value >> 32, ten);
	if (count > 8)
		put_eight_digits(out + 8, (uint32_t)value, ten);
	return out + count;
}

/* At least `width` digits, 16 at most, with no prefix. */
static inline char *put_hex(char *out, uint64_t value, unsigned int width)
{
	return put_digits(out, value, width, 'a');
}

static inline char *put_upper_hex(char *out, uint64_t value, unsigned int width)
{
	return put_digits(out, value, width, 'A');
}

static inline char *put_byte(char *out, uint8_t byte)
{
	out[0] = "0123456789abcdef"[byte >> 4];
	out[1] = "0123456789abcdef"[byte & 15];
	return out + 2;
}

/* A trace ID, in one or two digits. */
static inline char *put_id(char *out, uint8_t id)
{
	*out = "0123456789abcdef"[id >> 4];
	out += id > 15;
	*out = "0123456789abcdef"[id & 15];
	return out + 1;
}

static inline unsigned int decimal_length(uint64_t value)
{
	unsigned int count = 1;

	for (; value >= 10000; value /= 10000)
		count += 4;
	return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

#define TEN_PAIRS(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

static inline char *put_decimal(char *out, uint64_t value)
{
	static const char pairs[] =
		TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3") TEN_PAIRS("4")
			TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");
	char *end = out + decimal_length(value), *at = end;

	for (; value >= 100; value /= 100)
		memcpy(at -= 2, pairs + 2 * (value % 100), 2);
	/* With one digit left, both of these write it. */
	out[0] = pairs[2 * value + (value < 10)];
	at[-1] = pairs[2 * value + 1];
	return end;
}

/* With 3 `decimals`, which is the most, 1250 becomes "1.250". */
static inline char *put_fixed(char *out, uint64_t value, unsigned int decimals)
{
	static const uint16_t scales[] = { 1, 10, 100, 1000 };
	unsigned int scale = scales[decimals];
	char *point = put_decimal(out, value / scale);

	if (!decimals)
		return point;
	/* Adding the scale keeps the leading zeros. The point then replaces its 1. */
	out = put_decimal(point, scale + value % scale);
	*point = '.';
	return out;
}
