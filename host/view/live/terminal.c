#include "view/live/terminal.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/util.h"

/* The alternate screen, no cursor, and no wrapping, which wide characters could cause. */
#define TAKE_OVER  "\033[?1049h\033[?25l\033[?7l"
#define GIVE_BACK  "\033[m\033[?7h\033[?25h\033[?1049l"
#define START_LINE "\033[%zuH\033[K"
#define REVERSE    "\033[7m"
#define PLAIN      "\033[m"
#define STALL_MS   1000

/* A terminal that has stalled is given up on, so that the program can still end. */
static void put(const struct terminal *terminal, const char *bytes, size_t size)
{
	struct pollfd room = { terminal->fd, POLLOUT, 0 };

	while (size && poll(&room, 1, STALL_MS) > 0) {
		ssize_t wrote = write(terminal->fd, bytes, size);

		if (wrote < 0 && errno != EAGAIN)
			return;
		bytes += MAX(wrote, 0);
		size -= MAX(wrote, 0);
	}
}

bool terminal_open(struct terminal *terminal, int fd)
{
	const char *name = ttyname(fd), *kind = getenv("TERM");

	if (!name || !kind || !strcmp(kind, "dumb"))
		return false;
	/* Opened afresh: keys must not come from standard input, and `fd` must stay blocking. */
	terminal->fd = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	if (terminal->fd < 0)
		return false;
	tcgetattr(terminal->fd, &terminal->saved);

	struct termios settings = terminal->saved;

	settings.c_lflag &= ~(ICANON | ECHO);
	settings.c_cc[VMIN] = 1;
	/* These two would end or stop the program with the terminal still taken over. */
	settings.c_cc[VQUIT] = settings.c_cc[VSUSP] = _POSIX_VDISABLE;
	settings.c_iflag &= ~IXON;
	tcsetattr(terminal->fd, TCSANOW, &settings);
	put(terminal, TAKE_OVER, strlen(TAKE_OVER));
	terminal_measure(terminal);
	return true;
}

void terminal_close(struct terminal *terminal)
{
	put(terminal, GIVE_BACK, strlen(GIVE_BACK));
	tcsetattr(terminal->fd, TCSANOW, &terminal->saved);
	close(terminal->fd);
}

bool terminal_measure(struct terminal *terminal)
{
	struct winsize size = { 0 };
	size_t columns = terminal->columns, lines = terminal->lines;

	ioctl(terminal->fd, TIOCGWINSZ, &size);
	terminal->columns = size.ws_col ?: 80;
	terminal->lines = size.ws_row ?: 24;
	return columns != terminal->columns || lines != terminal->lines;
}

/* Writes as many characters as there are columns, and returns the start of the next line. */
static const char *put_line(FILE *frame, const char *text, size_t columns)
{
	for (size_t count = 0; *text && *text != '\n'; text++) {
		count += (*text & 0xc0) != 0x80;
		if (count <= columns)
			fputc(*text == '\t' ? ' ' : *text, frame);
	}
	return text + (*text != '\0');
}

void terminal_draw(struct terminal *terminal, const char *text, const char *footer)
{
	char *bytes = NULL;
	size_t size = 0;
	FILE *frame = open_memstream(&bytes, &size);

	if (!frame)
		return;
	for (size_t line = 1; line < terminal->lines; line++) {
		fprintf(frame, START_LINE, line);
		text = put_line(frame, text, terminal->columns);
	}
	fprintf(frame, START_LINE REVERSE, terminal->lines);
	put_line(frame, footer, terminal->columns);
	fputs(PLAIN, frame);
	if (!fclose(frame))
		put(terminal, bytes, size);
	free(bytes);
}

int terminal_key(struct terminal *terminal, int timeout_ms)
{
	struct pollfd typed = { terminal->fd, POLLIN, 0 };
	unsigned char key;

	if (poll(&typed, 1, timeout_ms) <= 0)
		return -1;
	if (read(terminal->fd, &key, 1) == 1)
		return key;
	/* A terminal that has hung up is always ready. */
	poll(NULL, 0, timeout_ms);
	return -1;
}
