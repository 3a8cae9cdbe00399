/* Callgrind's profile format, version 1, for KCachegrind, callgrind_annotate and gprof2dot. */
#pragma once

#include <stdio.h>

#include "analysis/filter/selection.h"
#include "view/lines/sources.h"

struct callgrind_options {
	const struct path_remaps *paths;
	struct selection *selection;
	bool by_instruction; /* give each instruction's address beside its line */
};

int callgrind_write(FILE *file, const struct code_profile *code,
		    const struct callgrind_options *options);
