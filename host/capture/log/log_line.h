/* Searches a line of a log, allowing for changes that a terminal or a logger makes. */
#pragma once

#include "base/text.h"

/*
 * Like strcasestr(), but a space in `phrase` matches any run of blanks, and `end` is set to the end
 * of the match. The first word of `phrase` must contain a B, a b, a k or an underscore.
 */
const char *log_line_find(const char *text, const char *phrase, const char **end);

/* Skips what logs put before a message: timestamps, levels, syslog's header. */
const char *log_line_skip_prefix(const char *text);
