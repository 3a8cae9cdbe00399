/* A file, a pipe or a piece of memory, read in pieces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/diag.h"

#define INPUT_BUFFER_SIZE ((size_t)256 * 1024)

struct input {
	const char *name; /* for messages */
	struct diag *diag;
	int fd;          /* -1 for memory */
	bool live;       /* not a regular file: reading may wait, and seeking is impossible */
	bool is_console; /* a board's console: never guess its encoding or its kind */
	uint64_t size;   /* 0 if live */
	uint64_t offset; /* bytes consumed so far */
	/* Called before each read from the file: the time to flush output or show progress. */
	void (*before_read)(void *ctx, const struct input *input);
	void *ctx;

	uint8_t *buffer;
	const uint8_t *pending;
	size_t pending_size;
	bool at_end;
};

/* "-" is standard input. `path` must outlive the input. */
int input_open(struct input *input, const char *path, struct diag *diag);
/* Reads from a copy of the descriptor. */
int input_open_fd(struct input *input, const char *name, int fd, struct diag *diag);
void input_open_memory(struct input *input, const char *name, const void *bytes, size_t size,
		       struct diag *diag);
void input_close(struct input *input);

/*
 * Shows what comes next without consuming it, waiting for `wanted` bytes (INPUT_BUFFER_SIZE at
 * most). Returns how many there are: maybe more, and fewer only at the end.
 */
ssize_t input_peek(struct input *input, size_t wanted, const uint8_t **bytes);
/* Consumes bytes that input_peek() showed. They stay valid until the next peek. */
void input_skip(struct input *input, size_t size);
/* Consumes and returns whatever has arrived; 0 at the end. */
ssize_t input_next(struct input *input, const uint8_t **bytes);
/* Whether a live input sends nothing more for this long. */
bool input_stays_quiet(const struct input *input, int milliseconds);
/* Reads and drops `size` bytes, or all that are left. */
int input_discard(struct input *input, uint64_t size);
