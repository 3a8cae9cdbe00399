/* Formats costs and percentages for the text views. */
#pragma once

#include "model/events.h"

#define AMOUNT_SIZE 32

/* A time as "1.25 ms"; any other cost as its plain number. Returns `text`. */
char *amount_format(uint64_t cost, enum cost_unit unit, char text[AMOUNT_SIZE]);

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline uint64_t divide_rounding(uint64_t value, uint64_t divisor)
{
	return value / divisor + (value % divisor * 2 >= divisor);
}

/* What a cost measures, for headings: "time", "cycles", "calls" and so on. */
static inline const char *cost_quantity_name(enum cost_unit unit)
{
	return unit == UNIT_NANOSECONDS ? "time" : cost_unit_name(unit);
}
