/* The files that a command line names. A slip after -o must not cost a capture or an image. */
#pragma once

#include "common/cli.h"

/* Starts zeroed. */
struct named_files {
	const char *output, *images[64];
	size_t image_count;
};

void named_files_note(struct named_files *files, const struct cli_option *option,
		      const char *value);
/* Fails if the output is one of the images or the operands. */
int named_files_check(const struct named_files *files, int count, char **operands);
