/* The views of source lines. */
#pragma once

#include <stdio.h>

#include "analysis/filter/selection.h"
#include "view/lines/disassembly.h"
#include "view/lines/sources.h"

/* Source lines with their counts and costs. */
struct annotate_options {
	const struct path_remaps *paths;
	uint64_t context;    /* lines to show around those that ran */
	uint64_t most_lines; /* if not 0: a table of the costliest lines */
	bool all;            /* whole files, and those that never ran */
};

/* The disassembly may be empty. */
int annotate_write(FILE *file, const struct line_profile *lines, struct disassembly *disassembly,
		   const struct annotate_options *options);
int annotate_write_json(FILE *file, const struct line_profile *lines,
			struct disassembly *disassembly, const struct annotate_options *options);

/* Callgrind's profile format, version 1, for KCachegrind, callgrind_annotate and gprof2dot. */
struct callgrind_options {
	const struct path_remaps *paths;
	struct selection *selection;
	bool by_instruction; /* give each instruction's address beside its line */
};

int callgrind_write(FILE *file, const struct code_profile *code,
		    const struct callgrind_options *options);

/* What ran and what did not: as an lcov tracefile, or as a table. */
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

struct lcov_omissions {
	uint64_t lines, functions, branches;
};

/* Drops the records that lcov 2 would refuse. Call line_profile_add_declarations() first. */
struct lcov_omissions coverage_fit_to_lcov(struct line_profile *lines);
void coverage_write_lcov(FILE *out, const struct line_profile *lines,
			 const struct path_remaps *paths);
/* A row for each file, with what was missed in it. */
void coverage_write_summary(FILE *out, const struct line_profile *lines,
			    const struct path_remaps *paths);
