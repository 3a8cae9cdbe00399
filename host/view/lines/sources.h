/* Finds and reads the source files that DWARF names. */
#pragma once

#include <limits.h>

#include "analysis/profile/lines/line_profile.h"

/* The files that were under `from` when the image was built are under `to` now. */
struct path_change {
	const char *from, *to;
	size_t from_size;
};

struct path_changes {
	ARRAY(struct path_change) list;
};

/* Applies the first change that fits. Returns `path` or `buffer`. */
const char *source_path_now(const struct path_changes *changes, const char *path,
			    char buffer[PATH_MAX]);

/* Files that are not there, or may have changed. Starts zeroed. */
struct source_doubts {
	size_t missing, newer;
	const char *first_missing, *first_newer;
};

/* Returns whether the file exists at `path`. */
bool source_check(struct source_doubts *doubts, const struct file_counts *file, const char *path);
/* `fate` says what was done with the missing ones. */
void source_note_doubts(const struct source_doubts *doubts, const char *fate, struct diag *diag);

/* Starts zeroed. */
struct source_text {
	ARRAY(char) bytes;
	ARRAY(size_t) starts;
};

/* Returns 0 or ERR_MEMORY. A file that cannot be read has no lines. */
int source_text_read(struct source_text *text, const char *path);
/* Without its end, and with tabs as spaces. It counts from 1; NULL past the last. */
const char *source_text_line(const struct source_text *text, size_t line);
void source_text_free(struct source_text *text);
