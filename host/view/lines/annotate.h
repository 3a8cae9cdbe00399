/* Source lines with their counts and costs. */
#pragma once

#include <stdio.h>

#include "view/lines/disassembly.h"
#include "view/lines/sources.h"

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

/* A line, and the file that it is in. */
struct ranked_line {
	const struct file_counts *file;
	const struct line_count *line;
};

/* The lines that ran, costliest first, `most` at most. The caller frees them. */
int annotate_rank_lines(const struct line_profile *lines, uint64_t most,
			struct ranked_line **ranked, size_t *count);
