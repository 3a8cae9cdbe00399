/* What `record` shows on the terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/ansi_escape.h"
#include "base/diag.h"
#include "base/text.h"

/* Makes a console's bytes plain text: noise must not control the terminal. Zero it first. */
struct plain_text {
	enum ansi_state escape;
	bool line_has_text, after_cr;
	char character[UTF8_SIZE_MAX];
	size_t size;    /* of the unfinished character */
	uint64_t noise; /* bytes that are neither text nor a terminal's controls */
};

/*
 * Returns the size of the UTF-8 character that this byte completes in `character`, or 0. Line
 * endings become '\n'; escape sequences and all other controls except tab are dropped.
 */
size_t plain_text_feed(struct plain_text *text, uint8_t byte);

/* What the user sees while recording: the console's text, and under it one line of counts. */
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
