#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

#define DESCRIPTORS "/proc/self/fd"

/* Gives the open file `unnamed` a temporary name next to the result. If it is -1, creates one. */
static int name_temporary(struct output *output, int unnamed)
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

/* An O_TMPFILE leaves nothing behind if we are killed. Not every file system has them. */
static int open_unnamed(const char *path)
{
	char *copy = access(DESCRIPTORS, X_OK) ? NULL : strdup(path);
	int fd = copy ? open(dirname(copy), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666) : -1;

	free(copy);
	return fd;
}

static FILE *open_temporary(struct output *output, const struct stat *existing)
{
	/* Through a symbolic link, the file that it names is the one to replace. */
	output->final_path = existing ? realpath(output->name, NULL) : strdup(output->name);
	if (!output->final_path || (existing && access(output->final_path, W_OK)))
		return NULL;

	int fd = open_unnamed(output->final_path);

	if (fd < 0)
		fd = name_temporary(output, -1);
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
		output->file = open_temporary(output, NULL);
	} else if (S_ISREG(status.st_mode)) {
		output->file = open_temporary(output, &status);
	} else {
		output->file = fopen(path, "we");
	}
	return output->file ? 0 :
			      output_close(output, diag_cannot_write(output->diag, output->name));
}

int output_close(struct output *output, int status)
{
	FILE *file = output->file;

	if (file) {
		bool failed = fflush(file) || ferror(file);

		/* A writer that gave up with ERR_IO leaves the message to us. */
		if (failed && (status >= 0 || status == ERR_IO))
			status = diag_cannot_write(output->diag, output->name);
		if (status >= 0 && output->final_path && !output->temporary_path &&
		    name_temporary(output, fileno(file)) < 0)
			status = diag_cannot_write(output->diag, output->name);
		if (file != stdout && fclose(file) && status >= 0)
			status = diag_cannot_write(output->diag, output->name);
	}
	if (output->temporary_path) {
		if (status >= 0 && rename(output->temporary_path, output->final_path))
			status = diag_cannot_write(output->diag, output->name);
		if (status < 0)
			unlink(output->temporary_path);
	}
	free(output->temporary_path);
	free(output->final_path);
	*output = (struct output){ 0 };
	return status;
}
