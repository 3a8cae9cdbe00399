/* Costs as people read them. */
#pragma once

#include "model/events.h"

#define AMOUNT_SIZE 32

/* A time as "1.25 ms"; any other cost as its plain number. Returns `text`. */
char *amount_format(uint64_t cost, enum cost_unit unit, char text[AMOUNT_SIZE]);

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* The last part of a path. */
const char *file_name_of(const char *path);
