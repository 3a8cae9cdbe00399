#include "common/analysis.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quote.h"
#include "common/cli.h"
#include "view/amount.h"

#define QUIET_MS   1000
#define REFRESH_MS 100
#define MIB        (1024.0 * 1024.0)

static int64_t next_time;
static bool on_screen;
static void (*print_note)(void *ctx, const char *message);

void progress_clear(void)
{
	if (on_screen)
		fputs("\r\033[K", stderr);
	on_screen = false;
}

static void clear_and_note(void *ctx, const char *message)
{
	progress_clear();
	print_note(ctx, message);
}

static bool is_due(void)
{
	int64_t now = now_ms();

	if (!print_note) {
		print_note = cli_diag.note;
		cli_diag.note = clear_and_note;
		next_time = now + QUIET_MS;
	}
	if (now < next_time)
		return false;
	next_time = now + REFRESH_MS;
	return true;
}

static bool has_terminal(void)
{
	const char *kind = getenv("TERM");

	return isatty(STDERR_FILENO) && !(kind && !strcmp(kind, "dumb"));
}

void progress_show(const struct input *input)
{
	char name[41]; /* a line that wrapped could not be redrawn */

	if (!is_due() || !has_terminal())
		return;
	snprintf(name, sizeof(name), "%s", basename(input->name));
	fputc('\r', stderr);
	escape_line(stderr, name);
	if (input->size)
		fprintf(stderr, ": %.0f%% of %.1f MiB\033[K",
			percent_of(input->offset, input->size), (double)input->size / MIB);
	else
		fprintf(stderr, ": %.1f MiB read\033[K", (double)input->offset / MIB);
	on_screen = true;
}
