/* Reads the 6-bit digits of an R line of version 2, or of an S line, and the numbers they make. */
#pragma once

#include "base/util.h"
#include "capture/log/console.h"

struct digits {
	const char *at, *end;
	bool malformed; /* set by a read that failed, which gives 0 */
};

static inline struct digits digits_of(const struct wire_line *line)
{
	return (struct digits){ line->payload, line->payload + line->payload_size, false };
}

/* Blanks that a terminal has put in are not part of the payload. */
static inline bool digits_remain(struct digits *digits)
{
	while (digits->at < digits->end && unlikely(*digits->at == ' '))
		digits->at++;
	return digits->at < digits->end;
}

static inline unsigned int digits_take(struct digits *digits)
{
	unsigned int digit = digits_remain(digits) ?
				     (unsigned int)*digits->at++ - FWTRACE_WIRE_FIRST_DIGIT :
				     ~0u;

	if (likely(digit < 1u << FWTRACE_WIRE_DIGIT_BITS))
		return digit;
	digits->malformed = true;
	return 0;
}

static inline uint64_t digits_number(struct digits *digits)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += FWTRACE_WIRE_DIGIT_VALUE_BITS) {
		unsigned int digit = digits_take(digits);

		value |= (uint64_t)(digit % FWTRACE_WIRE_DIGIT_MORE) << shift;
		if (digit < FWTRACE_WIRE_DIGIT_MORE)
			return value;
	}
	digits->malformed = true;
	return 0;
}
