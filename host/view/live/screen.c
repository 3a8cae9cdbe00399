#include "view/live/live.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

/* A terminal's line is rewritten; a file gets a new one each time. */
#define TERMINAL_INTERVAL_MS 100
#define FILE_INTERVAL_MS     2000
#define ERASE_LINE           "\r\033[K"

void screen_init(struct screen *screen, FILE *text, FILE *status, struct diag *diag)
{
	*screen = (struct screen){ .text = text, .status = status, .diag = diag };
	screen->status_on_terminal = status && isatty(fileno(status));
	screen->text_on_terminal = text && isatty(fileno(text));
	screen->last_status_at = now_ms();
}

static void hide_status(struct screen *screen)
{
	if (screen->status_visible) {
		fputs(ERASE_LINE, screen->status);
		fflush(screen->status);
	}
	screen->status_visible = false;
}

static void flush_text(struct screen *screen)
{
	FILE *text = screen->text;

	if (!text || (!fflush(text) && !ferror(text)))
		return;
	screen->text = NULL;
	clearerr(text);
	hide_status(screen);
	diag_note(screen->diag, "cannot show the console's text: %s; still recording",
		  strerror(errno));
}

void screen_put(struct screen *screen, char c)
{
	if (!screen->text)
		return;
	hide_status(screen);
	putc_unlocked(c, screen->text);
	screen->mid_line = screen->text_on_terminal && c != '\n';
}

void screen_clear(struct screen *screen)
{
	if (screen->mid_line)
		screen_put(screen, '\n');
	flush_text(screen);
	hide_status(screen);
}

/* A line that wraps cannot be erased. */
static int status_width(FILE *terminal)
{
	struct winsize size;

	if (ioctl(fileno(terminal), TIOCGWINSZ, &size) || !size.ws_col)
		return SCREEN_STATUS_SIZE;
	return size.ws_col - 1;
}

int screen_update(struct screen *screen, const char *status)
{
	bool changed = strcmp(status, screen->last_status);
	bool erased = screen->status_on_terminal && !screen->status_visible && !screen->mid_line;
	int64_t wait = screen->last_status_at - now_ms() +
		       (screen->status_on_terminal ? TERMINAL_INTERVAL_MS : FILE_INTERVAL_MS);

	flush_text(screen);
	if (!screen->status || (!changed && !erased))
		return -1;
	if (wait > 0)
		return (int)wait;
	if (screen->status_on_terminal) {
		screen_clear(screen);
		fprintf(screen->status, "[%.*s]", status_width(screen->status) - 2, status);
	} else {
		fprintf(screen->status, "[%s]\n", status);
	}
	fflush(screen->status);
	screen->status_visible = screen->status_on_terminal;
	snprintf(screen->last_status, sizeof(screen->last_status), "%s", status);
	screen->last_status_at = now_ms();
	return -1;
}
