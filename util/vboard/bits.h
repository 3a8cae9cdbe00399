/* Register fields, numbered as in the manuals. */
#pragma once

#include <stdint.h>

#define BIT(n) (1u << (n))

static inline uint32_t field(uint64_t value, unsigned int high, unsigned int low)
{
	return (uint32_t)(value >> low & ((UINT64_C(2) << (high - low)) - 1));
}
