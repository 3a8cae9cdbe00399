/* Serves one debugger with OpenOCD's remote_bitbang protocol, on a loopback port. */
#pragma once

#include <stddef.h>

#include "vboard/debug/tap.h"

#define DEBUGGER_BUFFER_SIZE 4096

struct debugger {
	struct machine *machine;
	struct tap tap;
	int listener, connection; /* -1 if there is none */
	bool has_left;
	uint64_t step;    /* the mean number of cycles for each access; 0 if the core runs freely */
	uint64_t next_at; /* the core's time at which to serve the debugger again */
	uint32_t random;

	char requests[DEBUGGER_BUFFER_SIZE], replies[DEBUGGER_BUFFER_SIZE];
	size_t request_count, served, reply_count;
};

/* Port 0 picks a free one. Notes which it is. Close the debugger even if this fails. */
int debugger_open(struct debugger *debugger, struct machine *machine, uint16_t port, uint64_t step);
void debugger_close(struct debugger *debugger);

/* Serves what is due. Returns after how many cycles to call it again. */
uint64_t debugger_update(struct debugger *debugger);
/* For a core that runs no more: serves the debugger until it leaves, or a signal comes. */
void debugger_serve_to_end(struct debugger *debugger);
