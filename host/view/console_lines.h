/* Joins the pieces of console text that a capture gives into whole lines, without escape codes. */
#pragma once

#include "model/events.h"

/* A longer line is given in several parts. */
#define CONSOLE_LINE_MAX 400

/* The caller sets `emit` and `ctx`, and zeroes the rest. */
struct console_lines {
	/* `core` printed the line just now. It is NULL if the capture does not say when. */
	int (*emit)(void *ctx, const struct core *core, const char *line);
	void *ctx;

	bool is_unselected; /* a line belongs to the call that ends it */
	size_t size;
	char line[CONSOLE_LINE_MAX + 8];
};

/* Takes a POINT_TEXT. It skips the tracer's lines, empty ones and those that filters leave out. */
int console_lines_add(struct console_lines *lines, const struct point *point);
/* Gives a last line that has no line ending. */
int console_lines_finish(struct console_lines *lines);
