/* Explains a log that was saved inside another format, which no reader here undoes. */
#pragma once

#include <stddef.h>

/*
 * For a wire line that fails its checksum: "JSON", "XML" or "CSV" if the line passes once that
 * format's escaping is undone, else NULL.
 */
const char *escaping_of_wire_line(const char *bytes, size_t size);

/* What one of a file's first lines says that the file is, as a hint for the user; or NULL. */
const char *escaping_hint(const char *line);
