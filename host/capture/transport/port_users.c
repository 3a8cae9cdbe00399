#include "capture/transport/port_users.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_first_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, size, file);

	if (file)
		fclose(file);
	if (found)
		line[strcspn(line, "\n")] = '\0';
	return found;
}

static void name_process(long pid, struct port_user *user)
{
	char path[64], command[24];

	snprintf(path, sizeof(path), "/proc/%ld/comm", pid);
	snprintf(user->name, sizeof(user->name), "%s (process %ld)",
		 read_first_line(path, command, sizeof(command)) ? command : "a program", pid);
}

bool port_opened_by(const char *device, struct port_user *user)
{
	bool found = false;
	glob_t links;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links))
		return false;
	for (size_t i = 0; !found && i < links.gl_pathc; i++) {
		long pid = strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		char target[PATH_MAX];
		ssize_t size = readlink(links.gl_pathv[i], target, sizeof(target));

		found = pid != getpid() && size == (ssize_t)strlen(device) &&
			!memcmp(target, device, size);
		if (found)
			name_process(pid, user);
	}
	globfree(&links);
	return found;
}

bool port_locked_by(const char *device, struct port_user *user)
{
	char path[PATH_MAX], line[32];

	snprintf(path, sizeof(path), "/var/lock/LCK..%s", basename(device));
	if (!read_first_line(path, line, sizeof(line)))
		return false;

	long pid = strtol(line, NULL, 10);

	if (pid <= 0 || pid > INT_MAX || (kill((pid_t)pid, 0) && errno == ESRCH))
		return false;
	name_process(pid, user);
	return true;
}
