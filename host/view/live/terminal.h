/* Takes a terminal over: its alternate screen, and single keys with no echo. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

struct terminal {
	int fd;
	struct termios saved;
	size_t columns, lines;
};

/* False if `fd` is no terminal, or one that cannot move its cursor. */
bool terminal_open(struct terminal *terminal, int fd);
/* Puts back what was there. */
void terminal_close(struct terminal *terminal);

/* Updates `columns` and `lines`, and returns whether they changed. */
bool terminal_measure(struct terminal *terminal);
/* Replaces the screen by lines of UTF-8 with no controls, cut to its size; `footer` goes last. */
void terminal_draw(struct terminal *terminal, const char *text, const char *footer);
/* The next key, or -1 if none is typed in that time. */
int terminal_key(struct terminal *terminal, int timeout_ms);
