/* Totals for each function and each call. */
#pragma once

#include "model/stacks.h"

/* Sorts an ARRAY, and merges items that compare equal into the first with add(&sum, &item). */
#define array_merge(array, compare, add)                                        \
	do {                                                                    \
		__typeof__((array)->items) items_ = (array)->items;             \
		size_t kept_ = 0;                                               \
		array_sort(array, compare);                                     \
		for (size_t i_ = 0; i_ < (array)->count; i_++) {                \
			if (kept_ && !compare(&items_[kept_ - 1], &items_[i_])) \
				add(&items_[kept_ - 1], &items_[i_]);           \
			else                                                    \
				items_[kept_++] = items_[i_];                   \
		}                                                               \
		(array)->count = kept_;                                         \
	} while (0)

/* The index of the first of `count` sorted items for which compare(item, key) is not negative. */
static inline size_t lower_bound(const void *items, size_t count, size_t size, const void *key,
				 int (*compare)(const void *, const void *))
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare((const char *)items + middle * size, key) < 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

struct function_cost {
	bool seen;    /* it ran, or it made a call */
	bool crashed; /* a fault happened in it */
	uint64_t calls;
	uint64_t self, total;   /* `total` counts the time of recursive calls once */
	struct durations whole; /* of the calls that were seen from entry to return */
};

struct call_cost {
	uint64_t count;
	uint64_t self, total; /* the callee's, in these calls */
	bool open_at_crash;
};

/* All zero is an empty profile. */
struct profile {
	/* By ID. After profile_finish() they are as long as the catalog's arrays. */
	ARRAY(struct function_cost) functions;
	ARRAY(struct call_cost) calls;
	ARRAY(struct identified_cost) identified; /* costs to move from "(unknown)" to a function */

	/* Set by profile_finish(). */
	const struct catalog *catalog;
	enum cost_unit unit;
	uint64_t all_calls, all_cost;
};

/* The sink that fills a profile. */
struct event_sink profile_sink(struct profile *profile);
/* Call it after the last capture. Returns 0 or ERR_MEMORY. */
int profile_finish(struct profile *profile, const struct events *events);
void profile_free(struct profile *profile);
