/*
 * Three threads: the caller's records, a second decodes a copy, and the display's draws. So neither
 * a slow decoder nor a stopped terminal holds up the port.
 */
#include "pipeline/live/top.h"

#include "capture/transport/thread_queue.h"

/* The display gets new figures at most this often. */
#define UPDATE_MS 50

struct top {
	const struct recorder_options *recording;
	struct top_display display;
	struct thread_queue queue;

	/* The decoder's. */
	struct diag diag;
	struct input input;
	struct pipeline pipeline;
	struct profile profile;
	struct losses losses; /* the pipeline's own lack those of trace until the end */
	int64_t update_at;
	int err;
	atomic_bool has_failed_early; /* while the recording went on */
	atomic_bool is_recorded;
};

static void pass_note(void *ctx, const char *message)
{
	top_display_note(&((struct top *)ctx)->display, message);
}

static void copy_bytes(void *ctx, const char *bytes, size_t size)
{
	thread_queue_send(&((struct top *)ctx)->queue, bytes, size);
}

static int on_point(void *ctx, const struct point *point)
{
	struct top *top = (struct top *)((char *)ctx - offsetof(struct top, profile));

	if (point->kind == POINT_GAP && gap_cause_loses_data(point->gap.cause))
		losses_add(&top->losses, point->gap);
	return profile_sink(ctx).point(ctx, point);
}

static void update_display(struct top *top)
{
	pthread_mutex_lock(&top->display.lock);
	if (recent_update(&top->display.recent, &top->profile, &top->pipeline.stacks, &top->losses))
		top->err = diag_no_memory(&top->diag);
	pthread_mutex_unlock(&top->display.lock);
	top->update_at = now_ms() + UPDATE_MS;
}

/* The read may wait for ever, so what is decoded must not be left unshown. */
static void before_read(void *ctx, const struct input *input)
{
	struct top *top = ctx;
	struct deadline until_update = { top->update_at - now_ms() };

	if (until_update.milliseconds <= 0 || deadline_passed(&until_update, input))
		update_display(top);
}

static void *decode(void *ctx)
{
	struct top *top = ctx;
	const char *name = top->recording->link.name;
	int err = thread_queue_open_input(&top->queue, &top->input, name,
					  recorder_reads_memory(top->recording), &top->diag);

	if (!err)
		err = pipeline_run(&top->pipeline, name);
	input_close(&top->input);
	update_display(top);
	if (err == ERR_MEMORY)
		diag_set_error(&top->diag, "out of memory");
	top->err = top->err ?: err;
	if (err && !top->is_recorded) {
		top->has_failed_early = true;
		if (top->recording->log_path)
			diag_note(&top->diag, "still recording, but no longer decoding: %s",
				  top->diag.error);
		else
			top->display.wants_to_quit = true;
	}
	thread_queue_discard(&top->queue);
	return NULL;
}

static int record(struct top *top, struct diag *diag)
{
	struct recorder_options options = *top->recording;
	struct diag notes = { .note = pass_note, .ctx = top, .is_uncapped = true };

	options.copy = copy_bytes;
	options.ctx = top;
	options.stop_flag = &top->display.wants_to_quit;
	options.saved = NULL;

	int err = recorder_run(&options, &notes);

	top->is_recorded = true;
	if (err)
		diag_set_error(diag, "%s", notes.error);
	return err;
}

/* `saved` lets a second signal kill, so a terminal is restored first. A pipe may stall for ever. */
static void stop_display(struct top *top, bool has_succeeded)
{
	const struct recorder_options *recording = top->recording;
	bool has_terminal = top->display.has_terminal;

	if (has_terminal)
		top_display_stop(&top->display);
	if (recording->saved)
		recording->saved(recording->ctx, has_succeeded);
	if (!has_terminal)
		top_display_stop(&top->display);
}

static int run(struct top *top, struct diag *diag)
{
	pthread_t decoder;

	if (pthread_create(&decoder, NULL, decode, top)) {
		stop_display(top, false);
		return diag_fail(diag, ERR_IO, "cannot start a thread");
	}

	int err = record(top, diag);

	stop_display(top, !err && !top->has_failed_early);
	thread_queue_end(&top->queue);
	pthread_join(decoder, NULL);
	if (top->queue.dropped)
		diag_note(diag,
			  "the decoder fell behind, and %" PRIu64 " bytes are not in the figures",
			  top->queue.dropped);
	if (!top->err)
		top->err = top_display_write_totals(&top->display);
	return err || !top->err ? err : diag_fail(diag, top->err, "%s", top->diag.error);
}

int top_run(const struct recorder_options *recording, const struct pipeline_options *decoding,
	    const struct top_display_options *showing, struct diag *diag)
{
	struct top *top = calloc(1, sizeof(*top));
	struct pipeline_options options = *decoding;

	if (!top)
		return diag_no_memory(diag);

	struct event_sink sink = profile_sink(&top->profile);

	sink.point = on_point;
	top->recording = recording;
	top->diag = (struct diag){ .note = pass_note, .ctx = top };
	top->input.fd = -1;
	options.capture.input = &top->input;
	options.capture.before_read = before_read;
	options.capture.ctx = top;
	/* The fast path keeps its counts to itself until a buffer ends, which a stream's never
	 * does. */
	options.execution.no_fast_path = true;
	pipeline_init(&top->pipeline, &options, &sink, &top->diag);

	int err = thread_queue_open(&top->queue, diag);

	if (!err && !(err = top_display_start(&top->display, showing, diag)))
		err = run(top, diag);
	diag_note_left_out(&top->diag);
	top_display_free(&top->display);
	thread_queue_close(&top->queue);
	pipeline_free(&top->pipeline);
	profile_free(&top->profile);
	free(top);
	return err;
}
