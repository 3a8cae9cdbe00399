#include "pipeline/live/recorder.h"

#include <poll.h>

#include "base/clock.h"
#include "base/util.h"
#include "capture/transport/log_file.h"
#include "capture/transport/paced_writer.h"
#include "pipeline/live/watcher.h"

#define TICK_MS  20
#define RETRY_MS 100
/* A probe that had nothing is asked again after this long. */
#define POLL_MS 5
/* On stopping, wait this long for the rest of the last line, unless the console pauses. */
#define DRAIN_MS       500
#define DRAIN_PAUSE_MS 100

enum ending {
	NOT_ENDED,
	ENDED_BY_USER,
	ENDED_BY_UNTIL,
	ENDED_BY_TIME,
	ENDED_BY_SILENCE,
	ENDED_BY_LINK,
	ENDED_WHEN_DONE,
};

struct recorder {
	const struct recorder_options *options;
	struct diag diag; /* its notes go through the watcher */
	struct link link;
	struct log_file log;
	struct paced_writer paced_writer;
	struct watcher *watcher;
	struct watcher_flags flags;

	int64_t started_at, last_received_at, retry_at;
	char last_failure[DIAG_MESSAGE_SIZE];
	bool was_connected, newly_connected;
	bool last_read_was_empty;
	enum ending ending;
};

static void pass_note(void *ctx, const char *message)
{
	watcher_note(((struct recorder *)ctx)->watcher, message);
}

static int try_to_connect(struct recorder *recorder)
{
	struct diag attempt = { .note = pass_note, .ctx = recorder };
	int err = link_open(&recorder->link, recorder->options->stop_fd, &attempt);

	if (!err) {
		if (recorder->was_connected || recorder->last_failure[0])
			diag_note(&recorder->diag, "%s: connected", recorder->link.name);
		recorder->was_connected = recorder->newly_connected = true;
		recorder->last_failure[0] = '\0';
		paced_writer_restart(&recorder->paced_writer, now_ms());
		return 0;
	}
	if (!recorder->was_connected && (err != ERR_IO || !recorder->options->wait))
		return diag_fail(&recorder->diag, err, "%s", attempt.error);
	if (strcmp(attempt.error, recorder->last_failure))
		diag_note(&recorder->diag, "%s (waiting)", attempt.error);
	strcpy(recorder->last_failure, attempt.error);
	recorder->retry_at = now_ms() + RETRY_MS;
	return 0;
}

static bool has_passed(double seconds, int64_t since)
{
	return seconds > 0 && (double)(now_ms() - since) >= seconds * 1000;
}

static bool user_stops(const struct recorder_options *options)
{
	struct pollfd stop = { options->stop_fd, POLLIN, 0 };

	return poll(&stop, 1, 0) > 0 || (options->stop_flag && *options->stop_flag);
}

/* A probe, or a slow reader of the log, is waited for unless the user or the clock says to stop. */
static bool must_end(void *ctx)
{
	const struct recorder *recorder = ctx;

	return user_stops(recorder->options) ||
	       has_passed(recorder->options->seconds, recorder->started_at);
}

static int disconnect(struct recorder *recorder, const char *reason)
{
	bool is_final = recorder->options->no_reconnect || recorder->link.single_use;

	link_close(&recorder->link);
	if (recorder->ending || must_end(recorder))
		return 0;
	diag_note(&recorder->diag, "%s%s", reason, is_final ? "" : "; reconnecting");
	if (is_final)
		recorder->ending = ENDED_BY_LINK;
	else
		recorder->flags.disconnections++;
	recorder->retry_at = now_ms() + RETRY_MS;
	return log_file_sync(&recorder->log);
}

/* Call it often, with no bytes if there are none. */
static void show(struct recorder *recorder, const char *bytes, size_t size)
{
	const struct recorder_options *options = recorder->options;

	if (options->copy)
		options->copy(options->ctx, bytes, size);
	watcher_feed(recorder->watcher, bytes, size);
}

static int store(struct recorder *recorder, const char *bytes, size_t size)
{
	int err = log_file_write(&recorder->log, bytes, size);

	if (!err)
		show(recorder, bytes, size);
	return err;
}

static int take_bytes(struct recorder *recorder, const char *bytes, size_t size)
{
	/* End the old line, or the halves of two records could join into a false one. */
	bool ends_line = recorder->newly_connected && recorder->log.mid_line &&
			 !watcher_sees_swo(recorder->watcher);
	int err = ends_line ? store(recorder, "\n", 1) : 0;

	recorder->newly_connected = false;
	recorder->last_received_at = now_ms();
	return err ? err : store(recorder, bytes, size);
}

/* Fails, and says whether there is a log to look at. */
static int fail_with_log(const struct recorder *recorder, struct diag *diag, int code,
			 const char *message)
{
	if (!recorder->log.written || !recorder->options->log_path)
		return diag_fail(diag, code, "%s", message);
	return diag_fail(diag, code, "%s; %s has what was received", message, recorder->log.name);
}

static int receive(struct recorder *recorder)
{
	struct diag failure = { .note = pass_note, .ctx = recorder };
	const char *bytes;
	size_t size;
	int status = link_read(&recorder->link, &bytes, &size, &failure);
	int err = size ? take_bytes(recorder, bytes, size) : 0;

	recorder->last_read_was_empty = !size;
	if (err || status == ERR_IO)
		return err ? err : disconnect(recorder, failure.error);
	if (status)
		return fail_with_log(recorder, &recorder->diag, status, failure.error);
	if (recorder->link.is_done) {
		link_close(&recorder->link);
		recorder->ending = recorder->ending ?: ENDED_WHEN_DONE;
	}
	return 0;
}

/* Commands wait for the --send-after prompt, and for a dump in progress to end. */
static void send_next_key(struct recorder *recorder)
{
	struct paced_writer *paced_writer = &recorder->paced_writer;
	int64_t now = now_ms();

	if (!recorder->flags.prompted || (recorder->flags.in_dump && !paced_writer->typed &&
					  now - recorder->last_received_at < DRAIN_MS)) {
		paced_writer_restart(paced_writer, now);
		return;
	}

	int key = paced_writer_next(paced_writer, now, recorder->last_received_at);

	if (key < 0)
		return;
	if (paced_writer_at_last_key(paced_writer))
		recorder->flags.armed = true;
	if (link_write(&recorder->link, (char)key))
		paced_writer_advance(paced_writer, now);
}

static enum ending ending_now(const struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	if (user_stops(options))
		return ENDED_BY_USER;
	if (recorder->flags.satisfied)
		return ENDED_BY_UNTIL;
	if (has_passed(options->seconds, recorder->started_at))
		return ENDED_BY_TIME;
	if (recorder->log.written && !recorder->paced_writer.count &&
	    has_passed(options->idle_seconds,
		       MAX(recorder->last_received_at, recorder->paced_writer.last_key_at)))
		return ENDED_BY_SILENCE;
	return NOT_ENDED;
}

static int step(struct recorder *recorder)
{
	int err = 0;

	if (recorder->link.fd < 0 && now_ms() >= recorder->retry_at)
		err = try_to_connect(recorder);
	if (err)
		return err;

	bool is_polled = link_is_polled(&recorder->link);
	struct pollfd waits[] = { { recorder->link.fd, POLLIN, 0 },
				  { recorder->options->stop_fd, POLLIN, 0 } };

	if (is_polled)
		poll(waits, ARRAY_SIZE(waits), recorder->last_read_was_empty ? POLL_MS : 0);
	else
		poll(waits, ARRAY_SIZE(waits),
		     recorder->paced_writer.typed ? KEY_INTERVAL_MS : TICK_MS);
	if (waits[0].revents || is_polled)
		err = receive(recorder);
	show(recorder, NULL, 0);
	if (recorder->link.fd >= 0)
		send_next_key(recorder);
	if (!recorder->ending)
		recorder->ending = ending_now(recorder);
	return err;
}

/* Takes what has already arrived, and the rest of the last line. */
static int drain(struct recorder *recorder)
{
	int64_t deadline = now_ms() + DRAIN_MS;
	struct pollfd more = { recorder->link.fd, POLLIN, 0 };
	int err = 0;

	if (link_is_polled(&recorder->link))
		return recorder->options->link.probe.read == READ_RTT ? receive(recorder) : 0;
	while (!err && recorder->link.fd >= 0 && now_ms() < deadline &&
	       poll(&more, 1, recorder->log.mid_line ? DRAIN_PAUSE_MS : 0) > 0)
		err = receive(recorder);
	return err;
}

static int record(struct recorder *recorder)
{
	int err = 0;

	while (!err && !recorder->ending)
		err = step(recorder);
	if (!err)
		err = drain(recorder);
	link_close(&recorder->link);
	return err ? err : log_file_sync(&recorder->log);
}

/* What the recording was still waiting for, or NULL. */
static const char *unmet_goal(const struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	if (recorder->ending == ENDED_BY_USER || recorder->flags.satisfied)
		return NULL;
	if (recorder->paced_writer.count)
		return "every command was sent";
	if (options->until_dump)
		return "a whole dump came";
	if (options->until)
		return "the pattern came";
	return recorder->link.probe.samples < options->link.probe.samples ? "all the samples came" :
									    NULL;
}

static int check_outcome(const struct recorder *recorder, struct diag *diag)
{
	static const char *const hints[] = {
		[LINK_SERIAL] = "; reset the board, or check the wiring",
		[LINK_TCP] = "; reset the board, or check the server",
		[LINK_STDIN] = "",
		[LINK_OPENOCD] = "; is the firmware tracing, and sending through RTT?",
	};
	const char *name = recorder->link.name;
	char message[DIAG_MESSAGE_SIZE];

	if (!recorder->was_connected)
		return diag_fail(diag, ERR_IO, "%s: never connected", name);
	if (!recorder->log.written)
		return diag_fail(diag, ERR_EMPTY, "%s: nothing was received%s", name,
				 hints[recorder->options->link.kind]);
	if (!unmet_goal(recorder))
		return 0;
	snprintf(message, sizeof(message), "%s: %s before %s", name,
		 recorder->ending == ENDED_BY_TIME    ? "the time ran out" :
		 recorder->ending == ENDED_BY_SILENCE ? "the console fell silent" :
							"the connection ended",
		 unmet_goal(recorder));
	return fail_with_log(recorder, diag, ERR_EMPTY, message);
}

int recorder_run(const struct recorder_options *options, struct diag *diag)
{
	struct recorder recorder = {
		.options = options,
		.diag = { .note = pass_note, .ctx = &recorder, .is_uncapped = true },
		.started_at = now_ms(),
		.paced_writer = { .commands = options->commands, .count = options->command_count },
		.flags = { .prompted = !options->send_after, .armed = !options->command_count },
	};
	const struct stop_check stop = { must_end, &recorder };
	int err = log_file_open(&recorder.log, options->log_path ?: "/dev/null", options->append,
				stop, &recorder.diag);

	link_init(&recorder.link, &options->link, stop);
	if (!err)
		err = watcher_start(options, recorder.log.name, &recorder.flags, diag,
				    &recorder.watcher);
	if (!err)
		err = record(&recorder);
	log_file_close(&recorder.log);
	if (options->saved)
		options->saved(options->ctx,
			       !err && !check_outcome(&recorder, &(struct diag){ 0 }));
	if (recorder.watcher)
		watcher_finish(recorder.watcher);
	if (!err)
		err = check_outcome(&recorder, &recorder.diag);
	if (err)
		diag_set_error(diag, "%s", recorder.diag.error);
	return err;
}
