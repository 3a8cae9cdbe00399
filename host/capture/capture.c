/* Hands a capture to the reader for its kind. */
#include "capture/capture.h"

#include <libgen.h>
#include <sys/stat.h>

#include "capture/dispatcher.h"
#include "capture/memory_dump.h"

const char *capture_kind_name(enum capture_kind kind)
{
	static const char *const names[] = {
		[CAPTURE_UNKNOWN] = "unknown", [CAPTURE_LOG] = "console log",
		[CAPTURE_RAW] = "raw buffer",  [CAPTURE_SNAPSHOT] = "snapshot",
		[CAPTURE_PERF] = "perf.data",  [CAPTURE_MEMORY] = "memory dump",
	};

	return names[kind];
}

/* A buffer as a debugger saves it, or as a trace port sends it. */
static int raw_read(struct input *input, struct dispatcher *dispatcher)
{
	/* An ITM's last packet may well end in 0x01 and zeros. */
	bool is_swo = dispatcher->recognised || dispatcher->options->protocol == &itm_protocol;
	const struct capture_buffer buffer = {
		.trace = { .name = "raw",
			   .framing = dispatcher->recognised ? FRAMING_NONE : FRAMING_AUTO,
			   .may_have_stop_mark = !is_swo },
		.size = input->live ? BUFFER_SIZE_UNKNOWN : input->size,
	};
	uint64_t all = UINT64_MAX;
	int err = dispatcher->sink.begin(dispatcher, &buffer);

	if (!err)
		err = dispatcher_copy(dispatcher, input, &all);
	return err ? err : dispatcher->sink.end(dispatcher);
}

int capture_read_input(struct input *input, const struct capture_options *options,
		       const struct capture_sink *sink, struct capture_info *info)
{
	struct dispatcher dispatcher;

	*info = (struct capture_info){ .name = input->name };
	dispatcher_init(&dispatcher, options, sink, input->diag, info);
	dispatcher_watch_input(&dispatcher, input);

	int err = recognise_input(input, &dispatcher);

	if (!err && info->kind == CAPTURE_LOG)
		err = log_read(input, &dispatcher);
	else if (!err && info->kind == CAPTURE_MEMORY)
		err = sink->console ? memory_dump_read(input, sink->console, sink->console_ctx) : 0;
	else if (!err && sink->buffers.begin)
		err = info->kind == CAPTURE_PERF ? perf_read(input, &dispatcher) :
						   raw_read(input, &dispatcher);
	info->log_size = info->kind == CAPTURE_LOG ? input->offset : 0;
	input->before_read = NULL;
	input->ctx = NULL;
	return dispatcher_finish(&dispatcher, err);
}

static bool names_snapshot_ini(const char *path)
{
	const char *slash = strrchr(path, '/');

	return !strcasecmp(slash ? slash + 1 : path, "snapshot.ini");
}

static int read_snapshot(const char *path, const struct capture_options *options,
			 const struct capture_sink *sink, struct diag *diag,
			 struct capture_info *info)
{
	struct dispatcher dispatcher;
	char *copy;

	info->kind = CAPTURE_SNAPSHOT;
	if (!sink->buffers.begin)
		return 0;
	if (!(copy = strdup(path)))
		return diag_no_memory(diag);
	dispatcher_init(&dispatcher, options, sink, diag, info);

	int err = snapshot_read(names_snapshot_ini(path) ? dirname(copy) : copy, &dispatcher);

	free(copy);
	return dispatcher_finish(&dispatcher, err);
}

int capture_read(const char *path, const struct capture_options *options,
		 const struct capture_sink *sink, struct diag *diag, struct capture_info *info)
{
	struct input input;
	struct stat status;
	int err;

	if (options->input)
		return capture_read_input(options->input, options, sink, info);
	*info = (struct capture_info){ .name = path };
	if (options->kind == CAPTURE_UNKNOWN && strcmp(path, "-") && !stat(path, &status) &&
	    (S_ISDIR(status.st_mode) || names_snapshot_ini(path)))
		return read_snapshot(path, options, sink, diag, info);
	if ((err = input_open(&input, path, diag)))
		return err;
	err = capture_read_input(&input, options, sink, info);
	input_close(&input);
	return err;
}
