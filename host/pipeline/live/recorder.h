/* Records a board's console into a log. docs/commands/record.md tells how it behaves. */
#pragma once

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/diag.h"

struct recorder_options {
	const char *port, *address; /* one of them: a device, or HOST:PORT */
	int baud;
	bool wait;         /* retry the first connection too, like later ones */
	bool no_reconnect; /* end when the connection does */

	const char *log_path;
	bool append;
	FILE *text, *status; /* for the console's text and the running counts; may be NULL */

	const char *const *commands;
	size_t command_count;
	const regex_t *send_after; /* may be NULL */

	/* Whichever comes first ends the recording. */
	const regex_t *until; /* may be NULL */
	bool until_dump;
	double seconds, idle_seconds; /* 0 for no limit */
	int stop_fd;                  /* becomes readable when the user asks to stop; or -1 */

	/* Called once the log is complete, before waiting for the screen. May be NULL. */
	void (*saved)(void *ctx, bool has_succeeded);
	void *ctx;
};

/* Fails if nothing was received, or what was waited for never came. Notes come from a thread. */
int recorder_run(const struct recorder_options *options, struct diag *diag);
