#include "capture/transport/link.h"

#include <errno.h>
#include <libserialport.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int link_open(struct link *link, int cancel_fd, struct diag *diag)
{
	int err = link->is_tcp ? tcp_open(link, cancel_fd, diag) : serial_open(link, diag);

	if (err)
		link_close(link);
	return err;
}

void link_close(struct link *link)
{
	if (link->port) {
		sp_close(link->port);
		sp_free_port(link->port);
	} else if (link->fd >= 0) {
		close(link->fd);
	}
	link->port = NULL;
	link->fd = -1;
}

/* A terminal reads as empty both when it is gone and when nothing has arrived. */
static bool has_hung_up(int fd)
{
	struct pollfd state = { .fd = fd };

	return poll(&state, 1, 0) > 0;
}

ssize_t link_read(struct link *link, void *bytes, size_t size, struct diag *diag)
{
	ssize_t got = read(link->fd, bytes, size);

	if (got > 0)
		return got;
	if (got < 0 ? errno == EAGAIN || errno == EINTR : !link->is_tcp && !has_hung_up(link->fd))
		return 0;
	return diag_fail(diag, ERR_IO, "%s: %s", link->name,
			 !link->is_tcp ? "the port has gone" :
			 got           ? strerror(errno) :
					 "the other end closed the connection");
}

bool link_write(struct link *link, char byte)
{
	if (link->is_tcp)
		return send(link->fd, &byte, 1, MSG_NOSIGNAL) == 1;
	return write(link->fd, &byte, 1) == 1;
}
