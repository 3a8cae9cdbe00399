/* A directory of result files that appears, or replaces older files, only once it is complete. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/diag.h"

struct staged_directory {
	const char *path;
	char *staging;
	bool existed;
	struct diag *diag;
};

int staged_directory_open(struct staged_directory *directory, const char *path, struct diag *diag);

/* `name` is a plain file name. Close the file with staged_directory_finish_file(). */
int staged_directory_create(struct staged_directory *directory, const char *name, FILE **file);
int staged_directory_finish_file(struct staged_directory *directory, FILE **file);
/* False if there is no such file. */
bool staged_directory_remove(struct staged_directory *directory, const char *name);
/* Records that a write has failed, with errno as the cause. */
int staged_directory_fail(const struct staged_directory *directory);

/*
 * Moves the files into place if `status` is not an error, and else discards them. `index` is the
 * file that goes last; files are replaced only in a directory that has one of that name.
 * Returns `status`, or its own error.
 */
int staged_directory_close(struct staged_directory *directory, const char *index, int status);
