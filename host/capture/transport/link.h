/* A connection to a board's console: a serial port or TCP. It never blocks once open. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/diag.h"

struct link {
	const char *name; /* a device's path, or HOST:PORT */
	bool is_tcp;
	int baud;

	int fd; /* -1 while closed */
	struct sp_port *port;
	/* Never reopen it: once closed, a name such as /dev/pts/3 passes to another terminal. */
	bool single_use;
};

/*
 * ERR_IO is a failure that may be temporary, such as an absent adapter. Waiting for a server ends
 * early when `cancel_fd` becomes readable.
 */
int link_open(struct link *link, int cancel_fd, struct diag *diag);
void link_close(struct link *link);

/* Returns how many bytes had arrived, which may be 0, or ERR_IO when the other end is gone. */
ssize_t link_read(struct link *link, void *bytes, size_t size, struct diag *diag);
/* False if the byte cannot be sent now. */
bool link_write(struct link *link, char byte);

/* The two kinds of link_open(). */
int serial_open(struct link *link, struct diag *diag);
int tcp_open(struct link *link, int cancel_fd, struct diag *diag);
