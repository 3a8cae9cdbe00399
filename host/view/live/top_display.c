#include "view/live/top_display.h"

#include <math.h>

#include "base/clock.h"
#include "base/quote.h"

#define TICK_MS      50
#define DEFAULT_ROWS 20

static const char *const order_names[] = { "self", "total", "calls" };

static struct top_style style_of(const struct top_display *display, bool whole_run)
{
	const struct top_display_options *options = &display->options;
	double elapsed = (double)(now_ms() - display->started_at) / 1000;

	return (struct top_style){
		.source = options->source,
		.seconds = whole_run ? elapsed :
				       (double)display->recent.intervals.count * options->interval,
		.whole_run = whole_run,
		.order = options->order,
		.rows = options->rows                 ?:
				display->has_terminal ? SIZE_MAX :
							DEFAULT_ROWS,
		.lines = display->has_terminal ? display->terminal.lines - 1 : SIZE_MAX,
	};
}

static void write_footer(FILE *file, const struct top_display *display)
{
	fprintf(file, " q quit  s sort (%s)  a %s ", order_names[display->options.order],
		display->shows_whole_run ? "last seconds" : "whole run");
	if (display->note_count)
		escape_line_between(file, " | ",
				    display->notes[(display->note_count - 1) % TOP_NOTES_MAX], " ");
}

/* The table is made in memory, so that a slow reader never keeps the lock from the decoder. */
static bool show(struct top_display *display)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (!file)
		return false;
	pthread_mutex_lock(&display->lock);

	const struct top_style style = style_of(display, display->shows_whole_run);
	bool is_good = !top_table_write(file, &display->recent, &style);

	fputc('\0', file);
	write_footer(file, display);
	pthread_mutex_unlock(&display->lock);
	is_good &= !(ferror(file) | fclose(file));
	if (is_good && display->has_terminal)
		terminal_draw(&display->terminal, text, text + strlen(text) + 1);
	else if (is_good)
		is_good = fprintf(display->options.file, "%s\n", text) >= 0 &&
			  !fflush(display->options.file);
	free(text);
	return is_good;
}

/* Returns whether the screen must be drawn again. */
static bool wait_for_key(struct top_display *display, int timeout_ms)
{
	if (!display->has_terminal) {
		poll(NULL, 0, timeout_ms);
		return false;
	}

	int key = terminal_key(&display->terminal, timeout_ms);

	if (key == 'q')
		display->wants_to_quit = true;
	else if (key == 's')
		display->options.order = (display->options.order + 1) % TOP_ORDERS;
	else if (key == 'a')
		display->shows_whole_run = !display->shows_whole_run;
	return terminal_measure(&display->terminal) || key >= 0;
}

static bool end_interval(struct top_display *display)
{
	size_t window = MAX(lround(display->options.window / display->options.interval), 1);

	pthread_mutex_lock(&display->lock);

	int err = recent_end_interval(&display->recent, window);

	pthread_mutex_unlock(&display->lock);
	return !err;
}

static void *run(void *ctx)
{
	struct top_display *display = ctx;
	int64_t interval_ms = lround(display->options.interval * 1000);
	int64_t due = display->started_at + interval_ms;
	bool is_good = !display->has_terminal || show(display);

	while (is_good && !display->is_stopping) {
		bool has_changed = wait_for_key(display, (int)MAX(MIN(due - now_ms(), TICK_MS), 0));

		for (; is_good && now_ms() >= due; due += interval_ms) {
			is_good = end_interval(display);
			has_changed = true;
		}
		if (is_good && has_changed)
			is_good = show(display);
	}
	display->wants_to_quit = true;
	return NULL;
}

static void give_terminal_back(struct top_display *display)
{
	pthread_mutex_lock(&display->lock);
	if (display->has_terminal)
		terminal_close(&display->terminal);
	display->has_terminal = false;

	uint64_t first = display->note_count - MIN(display->note_count, TOP_NOTES_MAX);

	if (first)
		diag_summary(display->diag, "%" PRIu64 " earlier message%s left out", first,
			     first == 1 ? " is" : "s are");
	for (; first < display->note_count; first++)
		diag_summary(display->diag, "%s", display->notes[first % TOP_NOTES_MAX]);
	pthread_mutex_unlock(&display->lock);
}

int top_display_start(struct top_display *display, const struct top_display_options *options,
		      struct diag *diag)
{
	*display = (struct top_display){ .options = *options,
					 .diag = diag,
					 .started_at = now_ms(),
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	display->has_terminal = terminal_open(&display->terminal, fileno(options->file));
	if (!pthread_create(&display->thread, NULL, run, display))
		return 0;
	give_terminal_back(display);
	return diag_fail(diag, ERR_IO, "cannot start a thread");
}

void top_display_note(struct top_display *display, const char *message)
{
	pthread_mutex_lock(&display->lock);

	bool is_kept = display->has_terminal;

	if (is_kept)
		snprintf(display->notes[display->note_count++ % TOP_NOTES_MAX], DIAG_MESSAGE_SIZE,
			 "%s", message);
	pthread_mutex_unlock(&display->lock);
	if (!is_kept)
		diag_summary(display->diag, "%s", message);
}

void top_display_stop(struct top_display *display)
{
	display->is_stopping = true;
	pthread_join(display->thread, NULL);
	give_terminal_back(display);
}

int top_display_write_totals(struct top_display *display)
{
	const struct top_style style = style_of(display, true);

	return top_table_write(display->options.file, &display->recent, &style);
}

void top_display_free(struct top_display *display)
{
	recent_free(&display->recent);
}
