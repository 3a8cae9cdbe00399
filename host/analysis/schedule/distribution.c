#include "analysis/schedule/distribution.h"

#define BUCKETS (1u << DISTRIBUTION_BUCKET_BITS)

/* Octave 0 has the values below BUCKETS. Buckets are 1 wide there and in octave 1. */
static unsigned int width_bits(size_t octave)
{
	return octave ? octave - 1 : 0;
}

int distribution_add(struct distribution *distribution, uint64_t value)
{
	size_t octave =
		value < BUCKETS ? 0 : 64 - __builtin_clzll(value) - DISTRIBUTION_BUCKET_BITS;

	if (!array_reserve(&distribution->octaves, octave + 1))
		return ERR_MEMORY;

	uint64_t **counts = &distribution->octaves.items[octave];

	if (!*counts && !(*counts = calloc(BUCKETS, sizeof(**counts))))
		return ERR_MEMORY;
	(*counts)[(value >> width_bits(octave)) % BUCKETS]++;
	durations_add(&distribution->exact, value);
	return 0;
}

static uint64_t bucket_top(size_t octave, uint64_t bucket)
{
	return ((bucket + (octave ? BUCKETS : 0) + 1) << width_bits(octave)) - 1;
}

uint64_t distribution_percentile(const struct distribution *distribution, unsigned int percent)
{
	uint64_t rank = (distribution->exact.count * percent + 99) / 100, seen = 0;

	for (size_t octave = 0; octave < distribution->octaves.capacity; octave++) {
		const uint64_t *counts = distribution->octaves.items[octave];

		for (size_t bucket = 0; counts && bucket < BUCKETS; bucket++) {
			seen += counts[bucket];
			if (seen >= rank)
				return MIN(bucket_top(octave, bucket), distribution->exact.longest);
		}
	}
	return 0;
}

void distribution_free(struct distribution *distribution)
{
	for (size_t octave = 0; octave < distribution->octaves.capacity; octave++)
		free(distribution->octaves.items[octave]);
	free(distribution->octaves.items);
}
