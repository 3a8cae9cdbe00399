/* A result file that replaces an existing one only once it is complete. */
#pragma once

#include <stdio.h>

#include "base/diag.h"

struct output {
	FILE *file;
	const char *name; /* for messages */
	struct diag *diag;
	char *final_path;     /* NULL when writing to a stream or a device */
	char *temporary_path; /* NULL while the file has no name */
};

/* NULL or "-" is standard output. `path` must outlive the output. */
int output_open(struct output *output, const char *path, struct diag *diag);

/*
 * Keeps the file if `status` is not an error and every write succeeded, and else discards it.
 * Returns `status`, or the write error.
 */
int output_close(struct output *output, int status);
