/* The spread of any number of durations, in bounded memory. */
#pragma once

#include "model/stacks.h"

/* Each power of two has 128 buckets, so a bucket is less than 0.8% wide. */
#define DISTRIBUTION_BUCKET_BITS 7

/* All zero is empty. */
struct distribution {
	struct durations exact;
	ARRAY(uint64_t *) octaves; /* the counts of each one's buckets; NULL while they are all 0 */
};

/* Returns 0 or ERR_MEMORY. */
int distribution_add(struct distribution *distribution, uint64_t value);
/*
 * The value that `percent` of the values do not exceed. The result is never too low, less than 0.8%
 * too high, and never above the maximum.
 */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned int percent);
void distribution_free(struct distribution *distribution);
