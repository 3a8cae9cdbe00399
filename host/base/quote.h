/*
 * Writes a user's text (a symbol, a path, a console line) so that it stays text in each format.
 * Bytes that are not UTF-8 become U+FFFD, and so do control characters outside JSON.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Printable ASCII but for " & ' < > and \, so that no format has to escape it. */
static inline bool is_plain_ascii(unsigned char c)
{
	static const bool plain[256] = { [' ' ... '!'] = true, ['#' ... '%'] = true,
					 ['(' ... ';'] = true, ['='] = true,
					 ['?' ... '['] = true, [']' ... '~'] = true };

	return plain[c];
}

/* These three add the quotation marks; CSV only where they are needed. */
void quote_json(FILE *file, const char *text);
void quote_dot(FILE *file, const char *text);
void quote_csv(FILE *file, const char *text);

/* Part of a DOT string, of XML text or of an attribute value: no quotation marks are added. */
void escape_dot(FILE *file, const char *text);
void escape_xml(FILE *file, const char *text);
/* For terminals and formats made of lines. */
void escape_line(FILE *file, const char *text);
/* The same, between two strings of our own. */
void escape_line_between(FILE *file, const char *before, const char *text, const char *after);
