/* The log with each call as "callerfile:line calls calleefile:line", and all else unchanged. */
#pragma once

#include <stdio.h>

#include "model/stacks.h"

/* Starts zeroed, but for the first two members. */
struct dress {
	FILE *file;
	bool with_names;

	ARRAY(struct dressed_call) calls; /* by ID */
	bool after_call, in_line;
	size_t held;
	char buffer[65536];
};

struct event_sink dress_sink(struct dress *dress);
/* Sends on what has been held back. Returns 0 or ERR_IO. */
int dress_flush(struct dress *dress);
void dress_free(struct dress *dress);
