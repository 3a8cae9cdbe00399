#include "capture/transport/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool ends_mid_line(const char *path, off_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char last;
	bool mid_line = fd >= 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';

	if (fd >= 0)
		close(fd);
	return mid_line;
}

int log_file_open(struct log_file *log, const char *path, bool append, struct diag *diag)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY;
	struct stat status;

	*log = (struct log_file){ .name = path, .diag = diag };
	if (!strcmp(path, "-")) {
		log->name = "standard output";
		log->fd = dup(STDOUT_FILENO);
		return log->fd < 0 ? diag_cannot_write(log->diag, log->name) : 0;
	}
	log->fd = open(path, flags | O_EXCL, 0666);
	log->created = log->fd >= 0;
	if (!log->created)
		log->fd = open(path, flags, 0666);
	if (log->fd < 0 || fstat(log->fd, &status))
		return diag_cannot_write(log->diag, log->name);
	if (!S_ISREG(status.st_mode))
		return 0;
	if (flock(log->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return diag_fail(diag, ERR_IO, "%s: another recording is writing to it", path);
	log->holds_old_log = !append;
	log->mid_line = append && status.st_size && ends_mid_line(path, status.st_size);
	return 0;
}

int log_file_write(struct log_file *log, const char *bytes, size_t size)
{
	if (log->holds_old_log && ftruncate(log->fd, 0))
		return diag_cannot_write(log->diag, log->name);
	log->holds_old_log = false;
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(log->fd, bytes + done, size - done);

		if (wrote < 0 && errno == EINTR)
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
