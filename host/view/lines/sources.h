/* Finds and reads the source files that DWARF names. */
#pragma once

#include <limits.h>

#include "analysis/profile/lines/line_profile.h"

/* The files that were under `from` when the image was built are under `to` now. */
struct path_remap {
	const char *from, *to;
	size_t from_size;
};

struct path_remaps {
	ARRAY(struct path_remap) list;
};

/* Applies the first remapping that matches. Returns `path` or `buffer`. */
const char *source_path_remap(const struct path_remaps *remaps, const char *path,
			      char buffer[PATH_MAX]);

/* Source files that are missing, or newer than the image. All zero means none. */
struct source_problems {
	size_t missing, newer;
	const char *first_missing, *first_newer;
};

/* Adds any problem with the file, which is now at `path`. Returns whether it exists. */
bool source_check(struct source_problems *problems, const struct file_counts *file,
		  const char *path);
/* `consequence` says what was done with the missing ones. */
void source_note_problems(const struct source_problems *problems, const char *consequence,
			  struct diag *diag);

/* A source file's lines. All zero is an empty one. */
struct source_text {
	ARRAY(char) bytes;
	ARRAY(size_t) starts;
};

/* Returns 0 or ERR_MEMORY. A file that cannot be read has no lines. */
int source_text_read(struct source_text *text, const char *path);
/*
 * A line without its line ending, and with tabs expanded. Lines count from 1; NULL past the last.
 */
const char *source_text_line(const struct source_text *text, size_t line);
void source_text_free(struct source_text *text);
