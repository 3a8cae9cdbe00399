/*
 * Reads a copy of what is recorded, shows it, and looks for what the recorder waits for. It has
 * its own thread, so that a slow or stopped terminal never holds up the port.
 */
#pragma once

#include <stdatomic.h>

#include "pipeline/live/recorder.h"

/* How the two threads tell each other things. */
struct watcher_flags {
	/* Set by the watcher. */
	atomic_bool prompted; /* the `send_after` pattern has come */
	atomic_bool in_dump;
	atomic_bool satisfied; /* the `until` pattern or the dump has come, since `armed` */
	/* Set by the recorder. */
	atomic_bool armed;
	atomic_uint disconnections;
};

struct watcher;

/* From here until watcher_finish(), only the watcher may use `diag`. */
int watcher_start(const struct recorder_options *options, const char *log_name,
		  struct watcher_flags *flags, struct diag *diag, struct watcher **started);

/* Call watcher_feed() often, with no bytes if there are none. */
void watcher_feed(struct watcher *watcher, const char *bytes, size_t size);
/* Whether the bytes so far have turned out to be ITM packets. */
bool watcher_sees_swo(const struct watcher *watcher);
void watcher_note(struct watcher *watcher, const char *message);

/* Waits until everything has been shown, notes the totals, and frees the watcher. */
void watcher_finish(struct watcher *watcher);
