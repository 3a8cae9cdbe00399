/* A connection to a board: a serial port, TCP, standard input, or a debug probe behind OpenOCD. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "capture/probe/openocd.h"
#include "capture/probe/probe.h"

#define LINK_READ_SIZE 65536

enum link_kind {
	LINK_SERIAL,
	LINK_TCP,
	LINK_STDIN,
	LINK_OPENOCD,
};

struct link_options {
	enum link_kind kind;
	const char *name; /* a device's path, HOST:PORT, or "standard input" */
	int baud;
	const char *core; /* as in struct openocd */
	struct probe_options probe;
};

struct link {
	const struct link_options *options;
	const char *name;
	struct stop_check stop; /* ends a wait for a probe */

	int fd; /* -1 while closed */
	struct sp_port *port;
	/* Never reopen it: once closed, a name such as /dev/pts/3 passes to another terminal. */
	bool single_use;
	bool is_done; /* it has given all that it has, or that was asked for */

	char bytes[LINK_READ_SIZE];
	struct openocd openocd;
	struct probe probe;
	char *from_probe;
};

void link_init(struct link *link, const struct link_options *options, struct stop_check stop);
/*
 * ERR_IO is a failure that may be temporary, such as an absent adapter. Waiting for a server ends
 * early when `cancel_fd` becomes readable.
 */
int link_open(struct link *link, int cancel_fd, struct diag *diag);
void link_close(struct link *link);

/* A probe sends nothing by itself. Any other link is read when its `fd` is ready, and never blocks.
 */
static inline bool link_is_polled(const struct link *link)
{
	return link->options->kind == LINK_OPENOCD && link->fd >= 0;
}

/*
 * Gives the bytes that have arrived, which may be none, even if it fails. They last until the next
 * call. ERR_IO means that the other end is gone, and that opening it again may help.
 */
int link_read(struct link *link, const char **bytes, size_t *size, struct diag *diag);
/* False if the byte cannot be sent now. */
bool link_write(struct link *link, char byte);

/* Two kinds of link_open(). */
int serial_open(struct link *link, struct diag *diag);
int tcp_open(struct link *link, int cancel_fd, struct diag *diag);
