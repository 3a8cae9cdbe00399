#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

static int write_failed(const struct output *output)
{
	return diag_fail(output->diag, ERR_IO, "%s: cannot write: %s", output->name,
			 strerror(errno ? errno : EIO));
}

static FILE *open_beside(struct output *output, const struct stat *existing)
{
	int fd = -1;

	/* Through a symbolic link, the file that it names is the one to replace. */
	output->final_path = existing ? realpath(output->name, NULL) : strdup(output->name);
	if (!output->final_path || (existing && access(output->final_path, W_OK)))
		return NULL;
	for (unsigned int attempt = 0; fd < 0; attempt++) {
		char *path;

		if (asprintf(&path, "%s.%d-%u.part", output->final_path, getpid(), attempt) < 0)
			return NULL;
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (fd >= 0) {
			output->temporary_path = path;
			break;
		}
		free(path);
		if (errno != EEXIST)
			return NULL;
	}
	if (existing)
		fchmod(fd, existing->st_mode & 0777);
	return fdopen(fd, "w");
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
