/* Numbers as text, for views that write millions: printf() would take most of the time. */
#pragma once

#include "base/util.h"

/* The most that one of these writes. They add no NUL, and return the end of what they wrote. */
#define DIGITS_MAX 21

/* With 3 `decimals`, 1250 becomes "1.250". */
static inline char *put_fixed(char *at, uint64_t value, unsigned int decimals)
{
	char digits[DIGITS_MAX], *end = digits + DIGITS_MAX, *first = end;

	for (unsigned int i = 0; i < decimals; i++, value /= 10)
		*--first = (char)('0' + value % 10);
	if (decimals)
		*--first = '.';
	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	return mempcpy(at, first, end - first);
}

static inline char *put_decimal(char *at, uint64_t value)
{
	return put_fixed(at, value, 0);
}

static inline uint64_t divide_rounding(uint64_t value, uint64_t divisor)
{
	return value / divisor + (value % divisor * 2 >= divisor);
}
