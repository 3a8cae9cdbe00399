/* A snapshot directory as one input: each file is FILE_MARK, its name, a newline and its bytes. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

#define FILE_MARK "\n==> "
#define FILES_MAX 24
#define NAME_SIZE 64

static char directory[PATH_MAX];
static int directory_fd;

static void remove_directory(void)
{
	rmdir(directory);
}

static void make_directory(void)
{
	const char *parent = getenv("TMPDIR");

	snprintf(directory, sizeof(directory), "%s/fwtrace-fuzz-XXXXXX", parent ? parent : "/tmp");
	REQUIRE(mkdtemp(directory));
	directory_fd = open(directory, O_DIRECTORY | O_CLOEXEC);
	atexit(remove_directory);
}

static void write_file(const char *at, const char *end, char name[NAME_SIZE])
{
	const char *newline = memchr(at, '\n', end - at);

	snprintf(name, NAME_SIZE, "%.*s", newline ? (int)(newline - at) : 0, at);

	int fd = openat(directory_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return;
	REQUIRE(write(fd, newline + 1, end - newline - 1) >= 0);
	close(fd);
}

void fuzz_snapshot(const uint8_t *bytes, size_t size)
{
	const struct capture_options options = { .threads = 1 };
	char *archive = calloc(size + 1, 1), *end = archive + size;
	char names[FILES_MAX][NAME_SIZE];
	size_t count = 0;

	REQUIRE(archive);
	if (!directory[0])
		make_directory();
	/* With no separators, no name leads out of the directory. */
	for (size_t i = 0; i < size; i++)
		archive[i] = (char)(bytes[i] == '/' || bytes[i] == '\\' ? '_' : bytes[i]);
	for (char *at = memmem(archive, size, FILE_MARK, strlen(FILE_MARK));
	     at && count < FILES_MAX;) {
		char *start = at + strlen(FILE_MARK);

		at = memmem(start, end - start, FILE_MARK, strlen(FILE_MARK));
		write_file(start, at ? at : end, names[count++]);
	}
	fuzz_profile(directory, &options, 0);
	while (count)
		unlinkat(directory_fd, names[--count], 0);
	free(archive);
}
