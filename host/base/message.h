/* Builds a message in a fixed buffer, which starts as "". What does not fit becomes "...". */
#pragma once

#include <stddef.h>

/* Appends an item, after a comma if it is not the first. */
__attribute__((format(printf, 3, 4))) void message_list(char *text, size_t size, const char *format,
							...);
/* The same with a semicolon. */
__attribute__((format(printf, 3, 4))) void message_clause(char *text, size_t size,
							  const char *format, ...);
