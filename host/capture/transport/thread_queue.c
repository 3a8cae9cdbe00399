#include "capture/transport/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define STOPPED_MS 1000

int relay_open(struct relay *relay, struct diag *diag)
{
	*relay = (struct relay){ .bytes = { -1, -1 }, .notes = { -1, -1 } };
	if (pipe2(relay->bytes, O_CLOEXEC) || fcntl(relay->bytes[1], F_SETFL, O_NONBLOCK) ||
	    pipe2(relay->notes, O_CLOEXEC | O_NONBLOCK))
		return diag_fail(diag, ERR_IO, "cannot make a pipe: %s", strerror(errno));
	return 0;
}

void relay_close(struct relay *relay)
{
	for (int end = 0; end < 2; end++) {
		if (relay->bytes[end] >= 0)
			close(relay->bytes[end]);
		if (relay->notes[end] >= 0)
			close(relay->notes[end]);
	}
	free(relay->backlog.items);
}

static size_t unsent(const struct relay *relay)
{
	return relay->backlog.count - relay->backlog_sent;
}

static void move_backlog(struct relay *relay)
{
	char *backlog = relay->backlog.items;

	if (!unsent(relay))
		return;

	ssize_t wrote = write(relay->bytes[1], backlog + relay->backlog_sent, unsent(relay));

	relay->backlog_sent += MAX(wrote, 0);
	if (relay->backlog_sent >= unsent(relay)) {
		memmove(backlog, backlog + relay->backlog_sent, unsent(relay));
		relay->backlog.count = unsent(relay);
		relay->backlog_sent = 0;
	}
}

static bool make_room(struct relay *relay, size_t size)
{
	struct pollfd room = { relay->bytes[1], POLLOUT, 0 };

	while (unsent(relay) + size > RELAY_BACKLOG_MAX) {
		relay->reader_stopped = poll(&room, 1, relay->reader_stopped ? 0 : STOPPED_MS) <= 0;
		if (relay->reader_stopped)
			return false;
		move_backlog(relay);
	}
	return true;
}

void relay_send(struct relay *relay, const char *bytes, size_t size)
{
	if (!make_room(relay, size) ||
	    !array_reserve(&relay->backlog, relay->backlog.count + size)) {
		relay->dropped += size;
	} else if (size) {
		memcpy(relay->backlog.items + relay->backlog.count, bytes, size);
		relay->backlog.count += size;
	}
	move_backlog(relay);
}

/* Writes of one size, below PIPE_BUF, arrive whole or not at all. */
void relay_send_note(struct relay *relay, const char *message)
{
	char padded[DIAG_MESSAGE_SIZE] = "";

	snprintf(padded, sizeof(padded), "%s", message);
	while (write(relay->notes[1], padded, sizeof(padded)) < 0 && errno == EINTR)
		;
}

void relay_end(struct relay *relay)
{
	struct pollfd room = { relay->bytes[1], POLLOUT, 0 };

	while (unsent(relay)) {
		poll(&room, 1, -1);
		move_backlog(relay);
	}
	close(relay->bytes[1]);
	relay->bytes[1] = -1;
}

bool relay_take_note(struct relay *relay, char message[DIAG_MESSAGE_SIZE])
{
	return read(relay->notes[0], message, DIAG_MESSAGE_SIZE) == DIAG_MESSAGE_SIZE;
}

bool relay_wait(struct relay *relay, int timeout_ms)
{
	struct pollfd waits[] = { { relay->bytes[0], POLLIN, 0 }, { relay->notes[0], POLLIN, 0 } };

	return poll(waits, ARRAY_SIZE(waits), timeout_ms) > 0 && waits[0].revents;
}
