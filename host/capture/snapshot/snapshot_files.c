/* Finds the files that a snapshot names, also if it was made on Windows. */
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/snapshot/snapshot.h"

/* Corrects the letter case of each component of a path, from `part` on, to that on disk. */
static void match_case(char *path, char *part)
{
	while (*part) {
		size_t length = strcspn(part, "/");

		part[-1] = '\0';

		DIR *directory = opendir(path);

		part[-1] = '/';
		if (!directory)
			return;
		for (const struct dirent *entry; (entry = readdir(directory));)
			if (strlen(entry->d_name) == length &&
			    !strncasecmp(entry->d_name, part, length))
				memcpy(part, entry->d_name, length);
		closedir(directory);
		part += length + (part[length] != '\0');
	}
}

char *snapshot_file_path(const struct snapshot *snapshot, const char *name)
{
	const char *directory = name[0] == '/' ? "" : snapshot->directory;
	size_t prefix = strlen(directory);
	char *path;

	prefix -= prefix && directory[prefix - 1] == '/';
	if (asprintf(&path, "%.*s/%s", (int)prefix, directory, name + (name[0] == '/')) < 0)
		return NULL;
	if (access(path, F_OK)) {
		for (char *c = path + prefix; (c = strchr(c, '\\'));)
			*c = '/';
		match_case(path, path + prefix + 1);
	}
	return path;
}

int snapshot_open_file(const struct snapshot *snapshot, const char *name, struct diag *diag,
		       char **path, struct input *input)
{
	struct stat status;

	if (!(*path = snapshot_file_path(snapshot, name)))
		return diag_no_memory(diag);
	/* A pipe or a device might never end. */
	if (!stat(*path, &status) && !S_ISREG(status.st_mode))
		return diag_fail(diag, ERR_FORMAT, "%s: is not a regular file", *path);
	return input_open(input, *path, diag);
}

int snapshot_read_ini(struct snapshot *snapshot, const char *name, struct ini_file *ini)
{
	struct input input;
	char *path;
	int err = snapshot_open_file(snapshot, name, snapshot->diag, &path, &input);

	if (!err) {
		err = ini_file_read(ini, &input);
		snapshot->ini_size += input.offset;
		input_close(&input);
	}
	free(path);
	if (!err && snapshot->ini_size > SNAPSHOT_INI_SIZE_MAX)
		return diag_fail(snapshot->diag, ERR_LIMIT,
				 "%s: its .ini files are past the limit of %d MiB",
				 snapshot->directory, SNAPSHOT_INI_SIZE_MAX >> 20);
	return err;
}
