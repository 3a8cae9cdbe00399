/* Connects to a console server or an emulator. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>

#include "base/util.h"
#include "capture/transport/link.h"

#define CONNECT_MS 3000
/* A server that loses power says nothing; keepalives detect that in about ten seconds. */
#define KEEPALIVE_IDLE_S     4
#define KEEPALIVE_INTERVAL_S 2
#define KEEPALIVE_PROBES     3

static int look_up(const char *name, struct addrinfo **addresses, struct diag *diag)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(name, ':'), *port = colon ? colon + 1 : "";
	unsigned long number = strtoul(port, NULL, 10);
	char host[NI_MAXHOST];

	if (colon == name || port[strspn(port, "0123456789")] || !number || number > UINT16_MAX)
		return diag_fail(diag, ERR_USAGE, "'%s' is not HOST:PORT, such as localhost:4444",
				 name);

	int bracket = name[0] == '[' && colon[-1] == ']';

	snprintf(host, sizeof(host), "%.*s", (int)(colon - name) - 2 * bracket, name + bracket);

	int result = getaddrinfo(host, port, &hints, addresses);

	if (result)
		return diag_fail(diag, ERR_IO, "%s: cannot find the host: %s", name,
				 gai_strerror(result));
	return 0;
}

static void set_option(int fd, int level, int option, int value)
{
	setsockopt(fd, level, option, &value, sizeof(value));
}

/* Retrying a closed local port for long enough connects a socket to itself. */
static bool is_own_peer(int fd)
{
	struct sockaddr_storage own = { 0 }, peer = { 0 };
	socklen_t own_size = sizeof(own), peer_size = sizeof(peer);

	return !getsockname(fd, (struct sockaddr *)&own, &own_size) &&
	       !getpeername(fd, (struct sockaddr *)&peer, &peer_size) &&
	       !memcmp(&own, &peer, own_size);
}

/* Returns 0 or an errno value. */
static int connect_to(int fd, const struct addrinfo *address, int cancel_fd)
{
	struct pollfd waits[] = { { fd, POLLOUT, 0 }, { cancel_fd, POLLIN, 0 } };
	int error = 0;
	socklen_t size = sizeof(error);

	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
	set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
	if (connect(fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS)
		return errno;
	if (poll(waits, ARRAY_SIZE(waits), CONNECT_MS) < 0)
		return errno;
	if (!waits[0].revents)
		return waits[1].revents ? ECANCELED : ETIMEDOUT;
	if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size))
		return errno;
	return !error && is_own_peer(fd) ? ECONNREFUSED : error;
}

int tcp_open(struct link *link, int cancel_fd, struct diag *diag)
{
	struct addrinfo *addresses;
	int err = look_up(link->name, &addresses, diag), error = EADDRNOTAVAIL;

	if (err)
		return err;
	for (const struct addrinfo *at = addresses; at && error; at = at->ai_next) {
		link_close(link);
		link->fd = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
		error = link->fd < 0 ? errno : connect_to(link->fd, at, cancel_fd);
	}
	freeaddrinfo(addresses);
	if (error)
		return diag_fail(
			diag, ERR_IO, "%s: cannot connect: %s%s", link->name, strerror(error),
			error == ECONNREFUSED ? "; is the server or emulator running?" : "");
	return 0;
}
