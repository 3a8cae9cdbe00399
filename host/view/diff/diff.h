/* The table of what changed between two profiles. */
#pragma once

#include <stdio.h>

#include "view/amount.h"
#include "view/diff/comparison.h"
#include "view/report.h"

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
