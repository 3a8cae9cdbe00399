#include "fwtrace/graphviz.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"

/* Returns 0 or an errno value. */
static int start_dot(const char *format, int source, int result, pid_t *child)
{
	char *const arguments[] = { "dot", "-T", (char *)format, NULL };
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, result, STDOUT_FILENO);

	int err = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* The picture comes through a pipe, because dot does not always notice a full disk. */
int graphviz_render(FILE *dot_source, const char *format, FILE *picture, const char *picture_name)
{
	char piece[BUFSIZ];
	int ends[2], status = 0;
	ssize_t size;
	pid_t child;

	if (fflush(dot_source) || fseek(dot_source, 0, SEEK_SET) || pipe2(ends, O_CLOEXEC))
		return diag_fail(&cli_diag, ERR_IO, "%s: cannot hand the graph to dot: %s",
				 picture_name, strerror(errno));

	int err = start_dot(format, fileno(dot_source), ends[1], &child);

	close(ends[1]);
	while ((size = read(ends[0], piece, sizeof(piece))) > 0)
		fwrite(piece, 1, size, picture);
	close(ends[0]);
	if (err)
		return diag_fail(&cli_diag, ERR_IO,
				 "%s: cannot run dot: %s; install Graphviz, or write a .dot file",
				 picture_name, strerror(err));
	if (waitpid(child, &status, 0) < 0 || status)
		return diag_fail(&cli_diag, ERR_IO, "%s: dot failed to draw the graph",
				 picture_name);
	return 0;
}
