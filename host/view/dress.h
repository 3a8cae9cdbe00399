/* The log with each call as "callerfile:line calls calleefile:line", and all else unchanged. */
#pragma once

#include <stdio.h>

#include "model/stacks.h"

/* The caller sets `file` and `with_names`, and zeroes the rest. */
struct dress {
	FILE *file;
	bool with_names;

	ARRAY(struct dressed_call) calls; /* each call's text, by ID */
	const struct program *stage;      /* of the last call */
	bool after_call, in_line;         /* the output ends in a call; it ends in mid-line */
	size_t used;
	char buffer[65536];
};

struct event_sink dress_sink(struct dress *dress);
/* Writes out the buffer. Returns 0 or ERR_IO. */
int dress_flush(struct dress *dress);
void dress_free(struct dress *dress);
