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
