/* Hands a capture to the reader for its kind. */
#include "capture/capture.h"

#include <libgen.h>
#include <sys/stat.h>

#include "capture/readers.h"

const char *capture_kind_name(enum capture_kind kind)
{
	static const char *const names[] = {
		[CAPTURE_UNKNOWN] = "unknown", [CAPTURE_LOG] = "console log",
		[CAPTURE_RAW] = "raw buffer",  [CAPTURE_SNAPSHOT] = "snapshot",
		[CAPTURE_PERF] = "perf.data",
	};

	return names[kind];
}

int capture_read_input(struct input *input, const struct capture_options *options,
		       const struct capture_sink *sink, struct capture_facts *facts)
{
	struct delivery delivery;

	*facts = (struct capture_facts){ .name = input->name };
	delivery_init(&delivery, options, sink, input->diag, facts);
	delivery_watch_input(&delivery, input);

	int err = recognise_input(input, &delivery);

	if (!err && facts->kind == CAPTURE_LOG)
		err = log_read(input, &delivery);
	else if (!err && sink->buffers.begin)
		err = facts->kind == CAPTURE_PERF ? perf_read(input, &delivery) :
						    raw_read(input, &delivery);
	input->before_read = NULL;
	input->ctx = NULL;
	return delivery_finish(&delivery, err);
}

static bool names_snapshot_ini(const char *path)
{
	const char *slash = strrchr(path, '/');

	return !strcasecmp(slash ? slash + 1 : path, "snapshot.ini");
}

static int read_snapshot(const char *path, const struct capture_options *options,
			 const struct capture_sink *sink, struct diag *diag,
			 struct capture_facts *facts)
{
	struct delivery delivery;
	char *copy;

	facts->kind = CAPTURE_SNAPSHOT;
	if (!sink->buffers.begin)
		return 0;
	if (!(copy = strdup(path)))
		return diag_no_memory(diag);
	delivery_init(&delivery, options, sink, diag, facts);

	int err = snapshot_read(names_snapshot_ini(path) ? dirname(copy) : copy, &delivery);

	free(copy);
	return delivery_finish(&delivery, err);
}

int capture_read(const char *path, const struct capture_options *options,
		 const struct capture_sink *sink, struct diag *diag, struct capture_facts *facts)
{
	struct input input;
	struct stat status;
	int err;

	*facts = (struct capture_facts){ .name = path };
	if (options->kind == CAPTURE_UNKNOWN && strcmp(path, "-") && !stat(path, &status) &&
	    (S_ISDIR(status.st_mode) || names_snapshot_ini(path)))
		return read_snapshot(path, options, sink, diag, facts);
	if ((err = input_open(&input, path, diag)))
		return err;
	err = capture_read_input(&input, options, sink, facts);
	input_close(&input);
	return err;
}
