/* How far a share of the samples may be from the true share of the time. */
#pragma once

#include <math.h>
#include <stdint.h>

/*
 * In percentage points, with 95% confidence: the longer arm of Wilson's score interval. It assumes
 * independent samples, which a sampling period that is locked to periodic work does not give.
 */
static inline double sampling_margin(uint64_t part, uint64_t whole)
{
	const double z = 1.96, n = (double)whole, share = whole ? (double)part / n : 0;
	double centre = ((double)part + z * z / 2) / (n + z * z);
	double radius = z * sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);

	return 100 * (fabs(centre - share) + radius);
}

/* The largest margin that any share of so many samples has. It lies near one half. */
static inline double sampling_margin_max(uint64_t whole)
{
	double largest = 0;

	for (uint64_t part = 0; part <= whole / 2; part += whole / 1000 + 1)
		largest = fmax(largest, sampling_margin(part, whole));
	return largest;
}
