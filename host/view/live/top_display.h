/* Shows `top`'s table at each interval, from a thread of its own, and takes the keys. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "view/live/terminal.h"
#include "view/live/top_table.h"

#define TOP_INTERVALS_MAX 1000 /* in the time window */
#define TOP_NOTES_MAX     16

struct top_display_options {
	FILE *file;
	const char *source;
	double interval, window; /* in seconds */
	enum top_order order;
	uint64_t rows; /* 0: as many as fit a terminal, or a few */
};

struct top_display {
	struct top_display_options options;
	struct diag *diag;
	atomic_bool wants_to_quit; /* the user does, or the table can no longer be written */
	atomic_bool is_stopping;
	pthread_t thread;
	int64_t started_at;
	bool shows_whole_run;
	struct terminal terminal;

	pthread_mutex_t lock; /* for the rest */
	struct recent recent;
	bool has_terminal;
	char notes[TOP_NOTES_MAX][DIAG_MESSAGE_SIZE]; /* the newest, while it has the terminal */
	uint64_t note_count;
};

/* Free the display even if this fails. */
int top_display_start(struct top_display *display, const struct top_display_options *options,
		      struct diag *diag);
/* For any thread. On a terminal the note is shown in the last line, and given again at the end. */
void top_display_note(struct top_display *display, const char *message);
/* Ends the updates. On a terminal this takes a bounded time, and restores it. */
void top_display_stop(struct top_display *display);
/* After that: writes the table of the whole run. */
int top_display_write_totals(struct top_display *display);
void top_display_free(struct top_display *display);
