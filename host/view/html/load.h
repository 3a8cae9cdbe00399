/* How busy one lane was over time, in a fixed number of buckets that widen as the capture goes on.
 */
#pragma once

#include "base/json.h"

#define LOAD_BUCKETS 1024

/* All zero is empty. */
struct load {
	uint64_t from, to;           /* of all that was added; `to` is 0 until then */
	unsigned int shift;          /* a bucket is 2 to this power wide */
	uint64_t busy[LOAD_BUCKETS]; /* a ring, indexed by time >> shift */
};

/* `from` must be less than `to`. */
void load_add(struct load *load, uint64_t from, uint64_t to);
/* An object with the first bucket's start, their width, and each one's percentage rounded up. */
void load_write(const struct load *load, struct json *json, const char *key);
