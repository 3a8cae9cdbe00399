#include "capture/transport/link.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void link_init(struct link *link, const struct link_options *options, struct stop_check stop)
{
	*link = (struct link){ .options = options,
			       .name = options->name,
			       .stop = stop,
			       .fd = -1,
			       .probe.options = &options->probe };
}

static int open_standard_input(struct link *link, struct diag *diag)
{
	link->single_use = true;
	link->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return link->fd < 0 ? diag_fail(diag, ERR_FORMAT, "%s: %s", link->name, strerror(errno)) :
			      0;
}

static int open_probe(struct link *link, struct diag *diag)
{
	struct target *target = &link->openocd.target;

	openocd_init(&link->openocd, link->fd, link->options->core, link->stop);
	target->name = link->name;
	target->diag = diag;
	return probe_open(&link->probe, target);
}

int link_open(struct link *link, int cancel_fd, struct diag *diag)
{
	enum link_kind kind = link->options->kind;
	int err = kind == LINK_SERIAL ? serial_open(link, diag) :
		  kind == LINK_STDIN  ? open_standard_input(link, diag) :
					tcp_open(link, cancel_fd, diag);

	if (!err && kind == LINK_OPENOCD)
		err = open_probe(link, diag);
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
	free(link->from_probe);
	link->from_probe = NULL;
	link->port = NULL;
	link->fd = -1;
}

/* A terminal reads as empty both when it is gone and when nothing has arrived. */
static bool has_hung_up(int fd)
{
	struct pollfd state = { .fd = fd };

	return poll(&state, 1, 0) > 0;
}

static int read_probe(struct link *link, const char **bytes, size_t *size, struct diag *diag)
{
	free(link->from_probe);
	link->from_probe = NULL;

	FILE *out = open_memstream(&link->from_probe, size);

	if (!out)
		return diag_no_memory(diag);
	link->openocd.target.diag = diag;

	int err = probe_read(&link->probe, out);

	if (ferror(out) | fclose(out)) {
		*size = 0;
		return diag_no_memory(diag);
	}
	*bytes = link->from_probe;
	link->is_done = link->probe.is_done;
	return err == ERR_IO && link->is_done ? ERR_FORMAT : err;
}

int link_read(struct link *link, const char **bytes, size_t *size, struct diag *diag)
{
	enum link_kind kind = link->options->kind;

	*bytes = link->bytes;
	*size = 0;
	if (kind == LINK_OPENOCD)
		return read_probe(link, bytes, size, diag);

	ssize_t got = read(link->fd, link->bytes, sizeof(link->bytes));

	*size = MAX(got, 0);
	link->is_done = !got && kind == LINK_STDIN;
	if (got > 0 || link->is_done ||
	    (got < 0 ? errno == EAGAIN || errno == EINTR :
		       kind == LINK_SERIAL && !has_hung_up(link->fd)))
		return 0;
	return diag_fail(diag, ERR_IO, "%s: %s", link->name,
			 kind == LINK_SERIAL ? "the port has gone" :
			 got                 ? strerror(errno) :
					       "the other end closed the connection");
}

bool link_write(struct link *link, char byte)
{
	if (link->options->kind == LINK_TCP)
		return send(link->fd, &byte, 1, MSG_NOSIGNAL) == 1;
	return write(link->fd, &byte, 1) == 1;
}
