#include "pipeline/live/watcher.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/transport/thread_queue.h"
#include "pipeline/live/swo_filter.h"
#include "pipeline/pipeline.h"
#include "view/live/live.h"

/* Patterns see a longer line in overlapping pieces. */
#define MATCHED_LINE_MAX 4096
/* A console that is more than a quarter noise has the wrong speed. */
#define NOISE_SHARE 4
#define NOISE_MIN   16

struct watcher {
	const struct recorder_options *options;
	const char *log_name;
	struct watcher_flags *flags;
	struct diag *user_diag, diag; /* the second makes room on the screen for the first */
	pthread_t thread;
	struct swo_filter swo; /* the recorder's thread feeds it */
	struct thread_queue queue;
	struct input input;
	struct screen screen;
	struct pipeline pipeline; /* counts the calls and the losses */
	uint64_t dumps;
	uint64_t dump_done, dump_size; /* of the open dump; the size may be BUFFER_SIZE_UNKNOWN */

	uint64_t bytes;
	struct plain_text plain;
	bool owes_cr, owes_lf; /* the last record's line ending may be still to come */
	char line[MATCHED_LINE_MAX + 1];
	size_t line_size;
	bool armed;
};

static void show_note(void *ctx, const char *message)
{
	struct watcher *watcher = ctx;

	screen_clear(&watcher->screen);
	diag_summary(watcher->user_diag, "%s", message);
}

static void show_recorder_notes(struct watcher *watcher)
{
	char message[DIAG_MESSAGE_SIZE];

	while (thread_queue_take_note(&watcher->queue, message))
		show_note(watcher, message);
}

static void match_line(struct watcher *watcher, bool is_whole)
{
	const struct recorder_options *options = watcher->options;
	struct watcher_flags *flags = watcher->flags;
	int how = is_whole ? 0 : REG_NOTEOL;

	watcher->line[watcher->line_size] = '\0';
	if (options->until && watcher->armed &&
	    !regexec(options->until, watcher->line, 0, NULL, how))
		flags->satisfied = true;
	if (options->send_after && !flags->prompted &&
	    !regexec(options->send_after, watcher->line, 0, NULL, how))
		flags->prompted = true;
}

static void take_character(struct watcher *watcher, char c)
{
	/* The prompt that the last command was typed at is not the one to stop at. */
	if (!watcher->armed && watcher->flags->armed) {
		watcher->armed = true;
		watcher->line_size = 0;
	}
	screen_put(&watcher->screen, c);
	if (c == '\n') {
		match_line(watcher, true);
		watcher->line_size = 0;
		return;
	}
	if (watcher->line_size == MATCHED_LINE_MAX) {
		match_line(watcher, false);
		watcher->line_size /= 2;
		memcpy(watcher->line, watcher->line + watcher->line_size, watcher->line_size);
	}
	watcher->line[watcher->line_size++] = c;
}

static void take_text(struct watcher *watcher, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		bool ends_record = (bytes[i] == '\r' && watcher->owes_cr) ||
				   (bytes[i] == '\n' && watcher->owes_lf);
		size_t made = ends_record ? 0 : plain_text_feed(&watcher->plain, bytes[i]);

		watcher->owes_lf = ends_record && bytes[i] == '\r';
		watcher->owes_cr = false;
		for (size_t n = 0; n < made; n++)
			take_character(watcher, watcher->plain.character[n]);
	}
}

static int on_item(void *ctx, const struct console_item *item)
{
	struct watcher *watcher = ctx;

	watcher->bytes += item->size;
	if (item->kind == CONSOLE_TEXT) {
		take_text(watcher, item->bytes, item->size);
	} else if (item->size) {
		watcher->owes_cr = !item->ending_size;
		watcher->owes_lf = item->bytes[item->size - 1] != '\n';
	}
	return 0;
}

static int on_dump_begin(void *ctx, const struct capture_buffer *buffer)
{
	struct watcher *watcher = ctx;

	watcher->flags->in_dump = true;
	watcher->dump_done = 0;
	watcher->dump_size = buffer->size;
	return 0;
}

static int on_dump_data(void *ctx, const uint8_t *bytes, size_t size)
{
	(void)bytes;
	((struct watcher *)ctx)->dump_done += size;
	return 0;
}

static int on_dump_gap(void *ctx, enum buffer_gap kind, uint64_t missing)
{
	struct watcher *watcher = ctx;

	if (kind == BUFFER_GAP_DAMAGED)
		losses_add(&watcher->pipeline.events.losses, (struct gap){ .cause = GAP_DAMAGED });
	watcher->dump_done += missing;
	return 0;
}

static int on_dump_end(void *ctx)
{
	struct watcher *watcher = ctx;

	watcher->flags->in_dump = false;
	watcher->dumps++;
	/* The end of the input also closes a dump, but then it was cut off. */
	if (watcher->options->until_dump && watcher->flags->armed && !watcher->input.at_end)
		watcher->flags->satisfied = true;
	return 0;
}

static void add_count(char *text, uint64_t count, const char *one, const char *many)
{
	size_t used = strlen(text);

	snprintf(text + used, SCREEN_STATUS_SIZE - used, "%s%" PRIu64 " %s", used ? ", " : "",
		 count, count == 1 ? one : many);
}

static void describe(const struct watcher *watcher, char text[SCREEN_STATUS_SIZE])
{
	const struct events *events = &watcher->pipeline.events;
	unsigned int disconnections = watcher->flags->disconnections;
	uint64_t samples =
		events->samples + watcher->pipeline.unused_samples + watcher->swo.samples;

	text[0] = '\0';
	add_count(text, events->calls, "call", "calls");
	if (samples)
		add_count(text, samples, "sample", "samples");
	if (watcher->swo.is_swo)
		add_count(text, watcher->swo.exceptions, "exception", "exceptions");
	else
		add_count(text, watcher->dumps, "dump", "dumps");
	add_count(text, losses_gap_count(&events->losses) + watcher->swo.losses, "loss", "losses");
	if (disconnections)
		add_count(text, disconnections, "disconnection", "disconnections");
	if (watcher->flags->in_dump && watcher->dump_size &&
	    watcher->dump_size != BUFFER_SIZE_UNKNOWN)
		snprintf(strchr(text, '\0'), SCREEN_STATUS_SIZE - strlen(text),
			 ", %" PRIu64 "%% of a dump",
			 watcher->dump_done * 100 / watcher->dump_size);
}

static void before_read(void *ctx, const struct input *input)
{
	struct watcher *watcher = ctx;
	char status[SCREEN_STATUS_SIZE];

	(void)input;
	/* A prompt has no line ending. */
	if (watcher->line_size)
		match_line(watcher, false);
	do {
		show_recorder_notes(watcher);
		describe(watcher, status);
	} while (!thread_queue_wait(&watcher->queue, screen_update(&watcher->screen, status)));
}

static void *watch(void *ctx)
{
	struct watcher *watcher = ctx;
	bool is_memory = recorder_reads_memory(watcher->options);
	const struct capture_sink observer = {
		.console = on_item,
		.console_ctx = watcher,
		.buffers = { on_dump_begin, on_dump_data, on_dump_gap, on_dump_end, watcher },
	};
	int err = thread_queue_open_input(&watcher->queue, &watcher->input, watcher->log_name,
					  is_memory, &watcher->diag);

	watcher->input.is_console = !is_memory;
	watcher->bytes = watcher->input.size;
	if (!err)
		err = pipeline_watch(&watcher->pipeline, &watcher->input, &observer);
	input_close(&watcher->input);
	if (err)
		diag_note(&watcher->diag, "%s; recording without showing or counting",
			  watcher->diag.error);
	thread_queue_discard(&watcher->queue);
	return NULL;
}

static void send_to_thread(void *ctx, const char *bytes, size_t size)
{
	struct watcher *watcher = ctx;
	const struct recorder_options *options = watcher->options;

	/* With `copy`, the thread is needed only to look for patterns and dumps. */
	if (!options->copy || options->command_count || options->until || options->until_dump)
		thread_queue_send(&watcher->queue, bytes, size);
}

int watcher_start(const struct recorder_options *options, const char *log_name,
		  struct watcher_flags *flags, struct diag *diag, struct watcher **started)
{
	static const struct event_sink no_view;
	struct watcher *watcher = malloc(sizeof(*watcher));
	const struct pipeline_options settings = { .capture = { .before_read = before_read,
								.ctx = watcher } };

	if (!watcher)
		return diag_no_memory(diag);
	*watcher = (struct watcher){
		.options = options,
		.log_name = log_name,
		.flags = flags,
		.user_diag = diag,
		.swo = { .emit = send_to_thread, .ctx = watcher },
		.diag = { .note = options->copy ? NULL : show_note,
			  .ctx = watcher,
			  .is_uncapped = true },
	};
	pipeline_init(&watcher->pipeline, &settings, &no_view, &watcher->diag);
	screen_init(&watcher->screen, options->text, options->status, diag);

	int err = thread_queue_open(&watcher->queue, diag);

	if (!err && pthread_create(&watcher->thread, NULL, watch, watcher))
		err = diag_fail(diag, ERR_IO, "cannot start a thread");
	if (err) {
		thread_queue_close(&watcher->queue);
		free(watcher);
		return err;
	}
	*started = watcher;
	return 0;
}

void watcher_feed(struct watcher *watcher, const char *bytes, size_t size)
{
	if (recorder_reads_memory(watcher->options))
		send_to_thread(watcher, bytes, size);
	else
		swo_filter_feed(&watcher->swo, bytes, size, now_ms());
}

bool watcher_sees_swo(const struct watcher *watcher)
{
	return watcher->swo.is_swo;
}

void watcher_note(struct watcher *watcher, const char *message)
{
	thread_queue_send_note(&watcher->queue, message);
}

static void note_totals(struct watcher *watcher)
{
	uint64_t noise = watcher->plain.noise, unseen = watcher->queue.dropped;
	uint64_t bytes = watcher->swo.is_swo ? watcher->swo.bytes : watcher->bytes + unseen;
	char status[SCREEN_STATUS_SIZE];

	describe(watcher, status);
	diag_note(&watcher->diag, "%s: %" PRIu64 " byte%s%s, %s", watcher->log_name, bytes,
		  plural(bytes), watcher->swo.is_swo ? " of SWO" : "", status);
	if (unseen)
		diag_note(
			&watcher->diag,
			"the screen was stopped: %" PRIu64
			" bytes were saved, but neither shown nor counted; fwtrace info has the true totals",
			unseen);
	if (noise >= NOISE_MIN && noise * NOISE_SHARE > watcher->bytes)
		diag_note(&watcher->diag, "much of that is not text: is the baud rate right?");
}

void watcher_finish(struct watcher *watcher)
{
	swo_filter_flush(&watcher->swo);
	thread_queue_end(&watcher->queue);
	pthread_join(watcher->thread, NULL);
	show_recorder_notes(watcher);
	screen_clear(&watcher->screen);
	if (watcher->bytes || watcher->swo.is_swo)
		note_totals(watcher);
	pipeline_free(&watcher->pipeline);
	thread_queue_close(&watcher->queue);
	free(watcher);
}
