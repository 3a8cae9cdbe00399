/* Records what a board sends into a log. docs/commands/record.md tells how it behaves. */
#pragma once

#include <regex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "capture/transport/link.h"

struct recorder_options {
	struct link_options link;
	bool wait;         /* retry the first connection too, like later ones */
	bool no_reconnect; /* end when the connection does */

	const char *log_path; /* NULL to save nothing */
	bool append;
	FILE *text, *status; /* for the console's text and the running counts; may be NULL */

	/* Gets every byte, and then the recorder shows no counts or losses of its own. May be NULL.
	 */
	void (*copy)(void *ctx, const char *bytes, size_t size);

	const char *const *commands;
	size_t command_count;
	const regex_t *send_after; /* may be NULL */

	/* Whichever comes first ends the recording. */
	const regex_t *until; /* may be NULL */
	bool until_dump;
	double seconds, idle_seconds; /* 0 for no limit */
	int stop_fd;                  /* becomes readable when the user asks to stop; or -1 */
	const atomic_bool *stop_flag; /* likewise, becomes true; may be NULL */

	/* Called once the log is complete, before waiting for the screen. May be NULL. */
	void (*saved)(void *ctx, bool has_succeeded);
	void *ctx;
};

/* Whether what is received is a dump of memory, which can be read only when it is whole. */
static inline bool recorder_reads_memory(const struct recorder_options *options)
{
	return options->link.kind == LINK_OPENOCD && options->link.probe.read == READ_RING;
}

/* Fails if nothing was received, or what was waited for never came. Notes come from a thread. */
int recorder_run(const struct recorder_options *options, struct diag *diag);
