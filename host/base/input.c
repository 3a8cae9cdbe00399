#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

/* On AMD's Zen 3, read() takes three times as long into a buffer that is 16 bytes into a page. */
#define BUFFER_ALIGNMENT 4096

/* Takes over the result of open() or dup(), which may be -1. */
static int open_owned_fd(struct input *input, const char *name, int fd, struct diag *diag)
{
	struct stat status;
	int err;

	*input = (struct input){ .name = name, .diag = diag, .fd = fd };
	if (fd < 0 || fstat(fd, &status)) {
		err = diag_fail(diag, ERR_IO, "%s: %s", name, strerror(errno));
	} else if (S_ISDIR(status.st_mode)) {
		err = diag_fail(diag, ERR_IO, "%s: is a directory, not a file", name);
	} else {
		input->live = !S_ISREG(status.st_mode);
		input->size = input->live ? 0 : (uint64_t)status.st_size;
		input->pending = input->buffer = aligned_alloc(BUFFER_ALIGNMENT, INPUT_BUFFER_SIZE);
		err = input->buffer ? 0 : diag_no_memory(diag);
	}
	if (err)
		input_close(input);
	return err;
}

int input_open_fd(struct input *input, const char *name, int fd, struct diag *diag)
{
	return open_owned_fd(input, name, fcntl(fd, F_DUPFD_CLOEXEC, 0), diag);
}

int input_open(struct input *input, const char *path, struct diag *diag)
{
	if (!strcmp(path, "-"))
		return input_open_fd(input, "standard input", STDIN_FILENO, diag);
	return open_owned_fd(input, path, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), diag);
}

void input_open_memory(struct input *input, const char *name, const void *bytes, size_t size,
		       struct diag *diag)
{
	*input = (struct input){
		.name = name,
		.diag = diag,
		.fd = -1,
		.size = size,
		.pending = bytes,
		.pending_size = size,
		.at_end = true,
	};
}

void input_close(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	free(input->buffer);
	input->fd = -1;
	input->buffer = NULL;
}

ssize_t input_peek(struct input *input, size_t wanted, const uint8_t **bytes)
{
	while (input->pending_size < MIN(wanted, INPUT_BUFFER_SIZE) && !input->at_end) {
		memmove(input->buffer, input->pending, input->pending_size);
		input->pending = input->buffer;
		if (input->before_read)
			input->before_read(input->ctx, input);

		ssize_t got = read(input->fd, input->buffer + input->pending_size,
				   INPUT_BUFFER_SIZE - input->pending_size);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return diag_fail(input->diag, ERR_IO, "%s: offset %" PRIu64 ": %s",
					 input->name, input->offset + input->pending_size,
					 strerror(errno));
		input->pending_size += got;
		input->at_end = !got;
	}
	*bytes = input->pending;
	return (ssize_t)MIN(input->pending_size, INPUT_BUFFER_SIZE);
}

void input_skip(struct input *input, size_t size)
{
	input->pending += size;
	input->pending_size -= size;
	input->offset += size;
}

ssize_t input_next(struct input *input, const uint8_t **bytes)
{
	ssize_t size = input_peek(input, 1, bytes);

	if (size > 0)
		input_skip(input, size);
	return size;
}

bool input_stays_quiet(const struct input *input, int milliseconds)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	return input->live && !input->at_end && !input->pending_size &&
	       !poll(&readable, 1, milliseconds);
}

int input_discard(struct input *input, uint64_t size)
{
	while (size) {
		const uint8_t *bytes;
		ssize_t got = input_peek(input, 1, &bytes);

		if (got <= 0)
			return (int)got;
		got = MIN((uint64_t)got, size);
		input_skip(input, got);
		size -= got;
	}
	return 0;
}
