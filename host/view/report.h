/* The table of functions. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

enum report_order {
	ORDER_SELF, /* by calls where there is no cost */
	ORDER_TOTAL,
	ORDER_CALLS,
	ORDER_NAME,
};

struct report_options {
	enum report_format format;
	enum report_order order;
	bool by_file;       /* a row for each source file, with no totals: those would overlap */
	uint64_t most_rows; /* 0 for all */
};

/* Returns 0 or ERR_MEMORY. */
int report_write(FILE *file, const struct profile *profile, const struct report_options *options);

/*
 * For --noisy: lists the small, often-called functions that fill a trace, and the compiler flag
 * that leaves them out. Returns 0 or ERR_MEMORY.
 */
int noisy_write(FILE *file, const struct profile *profile);
