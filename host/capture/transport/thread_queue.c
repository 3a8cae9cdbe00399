#include "capture/transport/thread_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* A reader that takes nothing for this long counts as stopped. */
#define STOPPED_MS 1000

int thread_queue_open(struct thread_queue *queue, struct diag *diag)
{
	*queue = (struct thread_queue){ .bytes = { -1, -1 }, .notes = { -1, -1 } };
	if (pipe2(queue->bytes, O_CLOEXEC) || fcntl(queue->bytes[1], F_SETFL, O_NONBLOCK) ||
	    pipe2(queue->notes, O_CLOEXEC | O_NONBLOCK))
		return diag_fail(diag, ERR_IO, "cannot make a pipe: %s", strerror(errno));
	return 0;
}

void thread_queue_close(struct thread_queue *queue)
{
	for (int end = 0; end < 2; end++) {
		if (queue->bytes[end] >= 0)
			close(queue->bytes[end]);
		if (queue->notes[end] >= 0)
			close(queue->notes[end]);
	}
	free(queue->backlog.items);
}

static size_t unsent(const struct thread_queue *queue)
{
	return queue->backlog.count - queue->backlog_sent;
}

static void write_backlog(struct thread_queue *queue)
{
	char *backlog = queue->backlog.items;

	if (!unsent(queue))
		return;

	ssize_t wrote = write(queue->bytes[1], backlog + queue->backlog_sent, unsent(queue));

	queue->backlog_sent += MAX(wrote, 0);
	if (queue->backlog_sent >= unsent(queue)) {
		memmove(backlog, backlog + queue->backlog_sent, unsent(queue));
		queue->backlog.count = unsent(queue);
		queue->backlog_sent = 0;
	}
}

static bool make_room(struct thread_queue *queue, size_t size)
{
	struct pollfd room = { queue->bytes[1], POLLOUT, 0 };

	while (unsent(queue) + size > THREAD_QUEUE_BACKLOG_MAX) {
		queue->reader_stopped = poll(&room, 1, queue->reader_stopped ? 0 : STOPPED_MS) <= 0;
		if (queue->reader_stopped)
			return false;
		write_backlog(queue);
	}
	return true;
}

void thread_queue_send(struct thread_queue *queue, const char *bytes, size_t size)
{
	if (!make_room(queue, size) ||
	    !array_reserve(&queue->backlog, queue->backlog.count + size)) {
		queue->dropped += size;
	} else if (size) {
		memcpy(queue->backlog.items + queue->backlog.count, bytes, size);
		queue->backlog.count += size;
	}
	write_backlog(queue);
}

/* Writes of one size, below PIPE_BUF, arrive whole or not at all. */
void thread_queue_send_note(struct thread_queue *queue, const char *message)
{
	char padded[DIAG_MESSAGE_SIZE] = "";

	snprintf(padded, sizeof(padded), "%s", message);
	while (write(queue->notes[1], padded, sizeof(padded)) < 0 && errno == EINTR)
		;
}

void thread_queue_end(struct thread_queue *queue)
{
	struct pollfd room = { queue->bytes[1], POLLOUT, 0 };

	while (unsent(queue)) {
		poll(&room, 1, -1);
		write_backlog(queue);
	}
	close(queue->bytes[1]);
	queue->bytes[1] = -1;
}

int thread_queue_open_input(struct thread_queue *queue, struct input *input, const char *name,
			    bool as_file, struct diag *diag)
{
	if (!as_file)
		return input_open_fd(input, name, queue->bytes[0], diag);

	int fd = memfd_create("capture", MFD_CLOEXEC);
	off_t size = 0;

	while (splice(queue->bytes[0], NULL, fd, &size, INPUT_BUFFER_SIZE, 0) > 0)
		;

	int err = input_open_fd(input, name, fd, diag);

	close(fd);
	return err;
}

void thread_queue_discard(struct thread_queue *queue)
{
	char unread[4096];

	while (read(queue->bytes[0], unread, sizeof(unread)) > 0)
		;
}

bool thread_queue_take_note(struct thread_queue *queue, char message[DIAG_MESSAGE_SIZE])
{
	return read(queue->notes[0], message, DIAG_MESSAGE_SIZE) == DIAG_MESSAGE_SIZE;
}

bool thread_queue_wait(struct thread_queue *queue, int timeout_ms)
{
	struct pollfd waits[] = { { queue->bytes[0], POLLIN, 0 }, { queue->notes[0], POLLIN, 0 } };

	return poll(waits, ARRAY_SIZE(waits), timeout_ms) > 0 && waits[0].revents;
}
