/* Finds one's way in a line of a log, whatever the terminal or the logger did to it. */
#pragma once

#define BLANKS " \t"

/*
 * Like strcasestr(), with any blanks for each space in `phrase`, whose first word must have a B, a
 * k or an underscore. Gives the match's `end` too.
 */
const char *log_line_find(const char *text, const char *phrase, const char **end);

/* Skips what logs put before a message: time stamps, levels, syslog's header. */
const char *log_line_skip_prefix(const char *text);
