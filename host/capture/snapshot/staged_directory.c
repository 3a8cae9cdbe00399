#include "capture/snapshot/snapshot_metadata.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

int staged_directory_fail(const struct staged_directory *directory)
{
	return diag_cannot_write(directory->diag, directory->path);
}

int staged_directory_open(struct staged_directory *directory, const char *path, struct diag *diag)
{
	char *staging;

	*directory = (struct staged_directory){ .path = path, .diag = diag };
	if (asprintf(&staging, "%s/.part-XXXXXX", path) < 0)
		return diag_no_memory(diag);
	directory->existed = mkdir(path, 0777);
	if ((!directory->existed || errno == EEXIST) && mkdtemp(staging)) {
		directory->staging = staging;
		return 0;
	}

	int err = staged_directory_fail(directory);

	free(staging);
	if (!directory->existed)
		rmdir(path);
	return err;
}

int staged_directory_create(struct staged_directory *directory, const char *name, FILE **file)
{
	char *path;

	if (asprintf(&path, "%s/%s", directory->staging, name) < 0)
		return diag_no_memory(directory->diag);
	*file = fopen(path, "we");

	int err = *file ? 0 : staged_directory_fail(directory);

	free(path);
	return err;
}

int staged_directory_finish_file(struct staged_directory *directory, FILE **file)
{
	bool failed = ferror(*file);

	failed |= fclose(*file) != 0;
	*file = NULL;
	return failed ? staged_directory_fail(directory) : 0;
}

bool staged_directory_remove(struct staged_directory *directory, const char *name)
{
	char path[PATH_MAX];

	return snprintf(path, sizeof(path), "%s/%s", directory->staging, name) < PATH_MAX &&
	       !unlink(path);
}

static const char *next_file(DIR *staging)
{
	const struct dirent *entry;

	while ((entry = readdir(staging)) && entry->d_name[0] == '.')
		;
	return entry ? entry->d_name : NULL;
}

static int check_replaceable(const struct staged_directory *directory, DIR *staging, int target,
			     const char *index)
{
	struct stat status;
	bool is_ours = !fstatat(target, index, &status, AT_SYMLINK_NOFOLLOW);

	for (const char *name; (name = next_file(staging));)
		if (!fstatat(target, name, &status, AT_SYMLINK_NOFOLLOW) &&
		    (!is_ours || S_ISDIR(status.st_mode)))
			return diag_fail(
				directory->diag, ERR_IO,
				"%s: will not replace %s, which is no part of an earlier result",
				directory->path, name);
	return 0;
}

static int move_files(const struct staged_directory *directory, DIR *staging, const char *index)
{
	int target = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (target < 0)
		return staged_directory_fail(directory);

	int err = check_replaceable(directory, staging, target, index);

	rewinddir(staging);
	for (const char *name; !err && (name = next_file(staging));)
		if (strcmp(name, index) && renameat(dirfd(staging), name, target, name))
			err = staged_directory_fail(directory);
	if (!err && renameat(dirfd(staging), index, target, index))
		err = staged_directory_fail(directory);
	close(target);
	return err;
}

int staged_directory_close(struct staged_directory *directory, const char *index, int status)
{
	DIR *staging = opendir(directory->staging);

	if (status >= 0) {
		int err = staging ? move_files(directory, staging, index) :
				    staged_directory_fail(directory);

		status = err ? err : status;
	}
	if (staging) {
		rewinddir(staging);
		for (const char *name; (name = next_file(staging));)
			unlinkat(dirfd(staging), name, 0);
		closedir(staging);
	}
	rmdir(directory->staging);
	if (status < 0 && !directory->existed)
		rmdir(directory->path);
	free(directory->staging);
	directory->staging = NULL;
	return status;
}
