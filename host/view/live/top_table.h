/* What `top` shows: the losses, and the hottest tasks, interrupts and functions. */
#pragma once

#include <stdio.h>

#include "analysis/profile/recent.h"

enum top_order {
	TOP_BY_SELF,
	TOP_BY_TOTAL,
	TOP_BY_CALLS,
	TOP_ORDERS
};

struct top_style {
	const char *source;
	double seconds; /* that the figures cover */
	bool whole_run;
	enum top_order order;
	size_t rows;  /* the most in each table */
	size_t lines; /* the most in all */
};

/* Writes plain lines, with the name last in each. Returns 0 or ERR_MEMORY. */
int top_table_write(FILE *file, const struct recent *recent, const struct top_style *style);
