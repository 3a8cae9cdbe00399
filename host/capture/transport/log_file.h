/* The log of a live console. Nothing is buffered, and an older log stays until a byte arrives. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

struct log_file {
	const char *name; /* for messages */
	struct diag *diag;
	int fd;
	bool created;
	bool holds_old_log; /* the first write must truncate it */
	bool mid_line;      /* the last byte is not a newline */
	bool may_stall;     /* a pipe, socket or terminal, whose reader can stop */
	uint64_t written;
	struct stop_check deadline;
};

/* "-" is standard output. `path` must outlive the log. */
int log_file_open(struct log_file *log, const char *path, bool append, struct stop_check deadline,
		  struct diag *diag);
/* Fails if the deadline has come and the reader takes too long over the rest. */
int log_file_write(struct log_file *log, const char *bytes, size_t size);
/* Waits until the disk has it all. */
int log_file_sync(struct log_file *log);
/* Removes a new file that stayed empty. */
void log_file_close(struct log_file *log);
