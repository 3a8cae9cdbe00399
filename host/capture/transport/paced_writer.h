/* Types commands at a monitor, slowly enough for firmware that polls a UART with no FIFO. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KEY_INTERVAL_MS 3

/* The caller sets `commands` and `count`, and zeroes the rest. Times are in ms. */
struct paced_writer {
	const char *const *commands; /* those still to be sent */
	size_t count;

	size_t typed; /* characters of commands[0] that have been sent */
	int64_t waiting_since, last_key_at;
};

/* Starts the present command again, on a new connection. */
void paced_writer_restart(struct paced_writer *writer, int64_t now);

/* The next key if it is due, or -1. */
int paced_writer_next(const struct paced_writer *writer, int64_t now, int64_t last_received_at);
/* Call when that key has been sent. */
void paced_writer_advance(struct paced_writer *writer, int64_t now);

static inline bool paced_writer_at_last_key(const struct paced_writer *writer)
{
	return writer->count == 1 && !writer->commands[0][writer->typed];
}
