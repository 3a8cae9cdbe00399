/* Types commands at a monitor, slowly enough for firmware that polls a UART with no FIFO. */
#pragma once

#include "base/util.h"

#define KEY_INTERVAL_MS 3
/* A command waits for the console to fall silent, but a traced program may never do so. */
#define SILENCE_MS         200
#define SILENCE_TIMEOUT_MS 2000

/* The caller sets `commands` and `count`, and zeroes the rest. Times are in ms. */
struct paced_writer {
	const char *const *commands; /* those still to be sent */
	size_t count;

	size_t typed; /* characters of commands[0] that have been sent */
	int64_t waiting_since, last_key_at;
};

/* Starts the present command again, on a new connection. */
static inline void paced_writer_restart(struct paced_writer *writer, int64_t now)
{
	writer->typed = 0;
	writer->waiting_since = now;
}

/* The next key if it is due, or -1. */
static inline int paced_writer_next(const struct paced_writer *writer, int64_t now,
				    int64_t last_received_at)
{
	if (!writer->count || now - writer->last_key_at < KEY_INTERVAL_MS)
		return -1;
	if (!writer->typed && now - MAX(last_received_at, writer->waiting_since) < SILENCE_MS &&
	    now - writer->waiting_since < SILENCE_TIMEOUT_MS)
		return -1;

	unsigned char key = writer->commands[0][writer->typed];

	return key ? key : '\r';
}

/* Call when that key has been sent. */
static inline void paced_writer_advance(struct paced_writer *writer, int64_t now)
{
	writer->last_key_at = now;
	if (writer->commands[0][writer->typed++])
		return;
	writer->commands++;
	writer->count--;
	paced_writer_restart(writer, now);
}

static inline bool paced_writer_at_last_key(const struct paced_writer *writer)
{
	return writer->count == 1 && !writer->commands[0][writer->typed];
}
