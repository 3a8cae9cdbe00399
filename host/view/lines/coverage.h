/* What ran and what did not: as an lcov tracefile, or as a table. */
#pragma once

#include <stdio.h>

#include "view/lines/sources.h"

struct coverage_part {
	uint64_t found, hit;
};

struct coverage_totals {
	struct coverage_part lines, functions;
	struct coverage_part branches; /* two for each conditional branch: taken and not */
};

void coverage_add_file(struct coverage_totals *totals, const struct file_counts *file);
struct coverage_totals coverage_add_up(const struct line_profile *lines);

/* Drops files whose source is missing, which would stop genhtml; unless all are missing. */
void coverage_drop_missing(struct line_profile *lines, const struct path_remaps *paths);

void coverage_write_lcov(FILE *out, const struct line_profile *lines,
			 const struct path_remaps *paths);
/* A row for each file, with what was missed in it. */
void coverage_write_summary(FILE *out, const struct line_profile *lines,
			    const struct path_remaps *paths);
