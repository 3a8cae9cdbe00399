/* What the user sees while recording: the console's text, and under it one line of counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/diag.h"

#define SCREEN_STATUS_SIZE 160

struct screen {
	FILE *text, *status;
	struct diag *diag;

	bool status_on_terminal, text_on_terminal;
	bool status_visible, mid_line;
	char last_status[SCREEN_STATUS_SIZE];
	int64_t last_status_at;
};

/* Either stream may be NULL. */
void screen_init(struct screen *screen, FILE *text, FILE *status, struct diag *diag);
void screen_put(struct screen *screen, char c);
/* Erases the status line, so that a message can be printed. */
void screen_clear(struct screen *screen);
/* Brings the screen up to date. Returns in how many ms to call again, or -1. */
int screen_update(struct screen *screen, const char *status);
