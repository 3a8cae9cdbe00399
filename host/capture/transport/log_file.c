#include "capture/transport/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

#define POLL_MS 20
/* How long a slow reader may delay the end of a recording. */
#define GRACE_MS 1000

static bool ends_mid_line(const char *path, off_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char last;
	bool mid_line = fd >= 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';

	if (fd >= 0)
		close(fd);
	return mid_line;
}

/*
 * Standard output is shared with other programs, so it must stay blocking. A pipe that polls as
 * writable takes PIPE_BUF bytes at once. A terminal may not, and is opened afresh.
 */
static int open_standard_output(struct log_file *log)
{
	const char *terminal = ttyname(STDOUT_FILENO);
	struct stat status;

	log->name = "standard output";
	log->fd = terminal ? open(terminal, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY) : -1;
	if (log->fd < 0)
		log->fd = dup(STDOUT_FILENO);
	if (log->fd < 0 || fstat(log->fd, &status))
		return diag_cannot_write(log->diag, log->name);
	log->may_stall = !S_ISREG(status.st_mode);
	return 0;
}

static bool is_fifo(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISFIFO(status.st_mode);
}

int log_file_open(struct log_file *log, const char *path, bool append, struct stop_check deadline,
		  struct diag *diag)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC | O_NOCTTY;
	struct stat status;

	*log = (struct log_file){ .name = path, .diag = diag, .deadline = deadline };
	if (!strcmp(path, "-"))
		return open_standard_output(log);
	log->fd = open(path, flags | O_EXCL, 0666);
	log->created = log->fd >= 0;
	while (!log->created && (log->fd = open(path, flags, 0666)) < 0 && errno == ENXIO &&
	       is_fifo(path)) {
		if (deadline.has_come(deadline.ctx))
			return diag_fail(diag, ERR_IO, "%s: no program opened it for reading",
					 path);
		poll(NULL, 0, POLL_MS);
	}
	if (log->fd < 0 || fstat(log->fd, &status))
		return diag_cannot_write(log->diag, log->name);
	log->may_stall = !S_ISREG(status.st_mode);
	if (log->may_stall)
		return 0;
	if (flock(log->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return diag_fail(diag, ERR_IO, "%s: another recording is writing to it", path);
	log->holds_old_log = !append;
	log->mid_line = append && status.st_size && ends_mid_line(path, status.st_size);
	return 0;
}

static bool wait_for_room(const struct log_file *log, int64_t *give_up_at)
{
	struct pollfd room = { log->fd, POLLOUT, 0 };

	while (poll(&room, 1, POLL_MS) <= 0) {
		if (!*give_up_at && log->deadline.has_come(log->deadline.ctx))
			*give_up_at = now_ms() + GRACE_MS;
		if (*give_up_at && now_ms() >= *give_up_at)
			return false;
	}
	return true;
}

int log_file_write(struct log_file *log, const char *bytes, size_t size)
{
	int64_t give_up_at = 0;

	if (log->holds_old_log && ftruncate(log->fd, 0))
		return diag_cannot_write(log->diag, log->name);
	log->holds_old_log = false;
	for (size_t done = 0; done < size;) {
		if (log->may_stall && !wait_for_room(log, &give_up_at))
			return diag_fail(
				log->diag, ERR_IO,
				"%s: its reader has stalled; the log is cut off after %" PRIu64
				" bytes",
				log->name, log->written);

		ssize_t wrote = write(log->fd, bytes + done,
				      log->may_stall ? MIN(size - done, PIPE_BUF) : size - done);

		if (wrote < 0 && (errno == EINTR || errno == EAGAIN))
			continue;
		if (wrote < 0)
			return diag_cannot_write(log->diag, log->name);
		done += wrote;
		log->written += wrote;
		log->mid_line = bytes[done - 1] != '\n';
	}
	return 0;
}

int log_file_sync(struct log_file *log)
{
	/* Pipes and devices have nothing to wait for. */
	return fsync(log->fd) && errno != EINVAL && errno != EROFS ?
		       diag_cannot_write(log->diag, log->name) :
		       0;
}

void log_file_close(struct log_file *log)
{
	if (log->created && !log->written)
		unlink(log->name);
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
}
