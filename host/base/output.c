#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

static int write_failed(const struct output *output)
{
	return diag_fail(output->diag, ERR_IO, "%s: cannot write: %s", output->name,
			 strerror(errno ? errno : EIO));
}

#define DESCRIPTORS "/proc/self/fd"

/* Creates the file under a new name beside the result; or, given one with no name, links that. */
static int name_beside(struct output *output, int unnamed)
{
	char source[sizeof(DESCRIPTORS) + 16], *path;

	snprintf(source, sizeof(source), DESCRIPTORS "/%d", unnamed);
	for (unsigned int attempt = 0;; attempt++) {
		if (asprintf(&path, "%s.%d-%u.part", output->final_path, getpid(), attempt) < 0)
			return -1;

		int result = unnamed < 0 ?
				     open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) :
				     linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);

		if (result >= 0) {
			output->temporary_path = path;
			return result;
		}
		free(path);
		if (errno != EEXIST)
			return -1;
	}
}

/* A file with no name leaves nothing behind after a kill. Not every system has them. */
static int open_unnamed(const char *beside)
{
	char *copy = access(DESCRIPTORS, X_OK) ? NULL : strdup(beside);
	int fd = copy ? open(dirname(copy), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666) : -1;

	free(copy);
	return fd;
}

static FILE *open_beside(struct output *output, const struct stat *existing)
{
	/* Through a symbolic link, the file that it names is the one to replace. */
	output->final_path = existing ? realpath(output->name, NULL) : strdup(output->name);
	if (!output->final_path || (existing && access(output->final_path, W_OK)))
		return NULL;

	int fd = open_unnamed(output->final_path);

	if (fd < 0)
		fd = name_beside(output, -1);
	if (fd >= 0 && existing)
		fchmod(fd, existing->st_mode & 0777);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

int output_open(struct output *output, const char *path, struct diag *diag)
{
	struct stat status;

	*output = (struct output){ .name = path, .diag = diag };
	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
		output->name = "standard output";
		output->file = stdout;
	} else if (stat(path, &status)) {
		output->file = open_beside(output, NULL);
	} else if (S_ISREG(status.st_mode)) {
		output->file = open_beside(output, &status);
	} else {
		output->file = fopen(path, "we");
	}
	return output->file ? 0 : output_close(output, write_failed(output));
}

int output_close(struct output *output, int status)
{
	FILE *file = output->file;

	if (file) {
		bool failed = fflush(file) || ferror(file);

		/* A writer that gave up with ERR_IO leaves the message to us. */
		if (failed && (status >= 0 || status == ERR_IO))
			status = write_failed(output);
		if (status >= 0 && output->final_path && !output->temporary_path &&
		    name_beside(output, fileno(file)) < 0)
			status = write_failed(output);
		if (file != stdout && fclose(file) && status >= 0)
			status = write_failed(output);
	}
	if (output->temporary_path) {
		if (status >= 0 && rename(output->temporary_path, output->final_path))
			status = write_failed(output);
		if (status < 0)
			unlink(output->temporary_path);
	}
	free(output->temporary_path);
	free(output->final_path);
	*output = (struct output){ 0 };
	return status;
}
