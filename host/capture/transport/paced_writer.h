/* Types commands at a monitor, slowly enough for firmware that polls a UART with no FIFO. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TYPIST_KEY_MS 3

/* Starts zeroed, but for the first two members. */
struct paced_writer {
	const char *const *commands; /* those still to be sent */
	size_t count;

	size_t typed; /* of the first */
	int64_t waiting_since, last_key_at;
};

/* Starts the present command again, on a new connection. */
void paced_writer_restart(struct paced_writer *paced_writer, int64_t now);

/* The next key if it is due, or -1. `heard_at` is when the console last printed. */
int paced_writer_next(const struct paced_writer *paced_writer, int64_t now, int64_t heard_at);
/* That key has gone out. */
void paced_writer_advance(struct paced_writer *paced_writer, int64_t now);

static inline bool paced_writer_at_last_key(const struct paced_writer *paced_writer)
{
	return paced_writer->count == 1 && !paced_writer->commands[0][paced_writer->typed];
}
