/* What changed between two profiles. Functions are paired by name, so the builds may differ. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "view/amount.h"
#include "view/totals.h"

enum side {
	OLD,
	NEW,
};

enum measure {
	MEASURE_SELF,
	MEASURE_TOTAL,
	MEASURE_CALLS,
	MEASURE_COUNT,
};

struct change {
	const char *name;
	const char *key;                 /* what pairs it with a function of the other build */
	const struct function *function; /* on either side */
	const char *file;  /* its base name, where several functions have the name; else NULL */
	const char *stage; /* NULL unless the comparison has stages */
	bool ran[2];
	uint64_t values[MEASURE_COUNT][2];
	double growth; /* in the measure given to comparison_sort() */
};

struct comparison {
	enum cost_unit unit;
	bool has_stages;     /* either capture has several */
	struct change whole; /* the whole capture; its self and total are equal */
	ARRAY(struct change) changes;
};

/* The profiles must have one unit, and outlive the result. Returns 0 or ERR_MEMORY. */
int comparison_build(struct comparison *comparison, const struct profile *old,
		     const struct profile *new);
void comparison_free(struct comparison *comparison);

/* The greatest growth first. With no unit, every measure means calls. */
void comparison_sort(struct comparison *comparison, enum measure measure);

static inline const uint64_t *change_values(const struct comparison *comparison,
					    const struct change *change, enum measure measure)
{
	return change->values[comparison->unit ? measure : MEASURE_CALLS];
}

struct growth_limit {
	double percent;
	/* A function's growth is ignored if it is below this share of the old capture's cost. */
	double noise_percent;
};

/* Whether the total of a function that ran both times, or of the whole, grew past the limit. */
bool change_exceeds(const struct comparison *comparison, const struct change *change,
		    struct growth_limit limit);

extern const char *const measure_names[MEASURE_COUNT];

struct diff_options {
	enum report_format format;
	enum measure measure; /* what the table is sorted by, and shows as text */
	uint64_t most_rows;   /* 0 for all */
};

/* As text, functions that did not change are left out. */
void diff_write(FILE *file, const struct comparison *comparison,
		const struct diff_options *options);

#define DIFF_SENTENCE_SIZE (4 * AMOUNT_SIZE + 32)

/* Such as "1.200 ms -> 1.500 ms (+25.0%)". Returns `text`. */
char *diff_describe(const uint64_t values[2], enum cost_unit unit, char text[DIFF_SENTENCE_SIZE]);
