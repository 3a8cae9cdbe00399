/* Recognises a capture, and hands it to the reader for its kind. */
#include "capture/capture.h"

#include <libgen.h>
#include <poll.h>
#include <sys/stat.h>

#include "base/text.h"
#include "capture/readers.h"

#define SAMPLE_SIZE 4096
/* A live input is judged by what it has sent once it has been quiet for this long. */
#define QUIET_MILLISECONDS 500
/* TRBE buffers are padded with it, and it happens to be a letter. */
#define ETE_IGNORE 0x70

static const struct signature {
	const char *bytes;
	const char *complaint; /* NULL for perf.data */
} signatures[] = {
	{ "PERFILE2", NULL },
	{ "2ELIFREP", "is a big-endian perf.data file, which is not supported" },
	{ "\177ELF", "is an ELF file, not a capture; images are given with -e" },
	{ "\x1f\x8b\x08", "is compressed with gzip; unpack it, or pipe it through zcat" },
	{ "\xfd\x37zXZ", "is compressed with xz; unpack it, or pipe it through xzcat" },
	{ "\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it, or pipe it through zstdcat" },
	{ "PK\3\4", "is a zip archive; unpack it" },
};

const char *capture_kind_name(enum capture_kind kind)
{
	static const char *const names[] = {
		[CAPTURE_UNKNOWN] = "unknown", [CAPTURE_LOG] = "console log",
		[CAPTURE_RAW] = "raw buffer",  [CAPTURE_SNAPSHOT] = "snapshot",
		[CAPTURE_PERF] = "perf.data",
	};

	return names[kind];
}

static void before_read(void *ctx, const struct input *input)
{
	struct delivery *delivery = ctx;

	sizer_before_read(&delivery->sizer, input);
	if (delivery->options->before_read)
		delivery->options->before_read(delivery->options->ctx, input);
}

void capture_watch_input(struct input *input, struct delivery *delivery)
{
	input->before_read = before_read;
	input->ctx = delivery;
}

/* Waits for more only while what has come could still be the start of a signature. */
static int find_signature(struct input *input, const struct signature **found)
{
	*found = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		const char *signature = signatures[i].bytes;
		const uint8_t *bytes;
		size_t same = 0;

		for (; signature[same]; same++) {
			ssize_t size = input_peek(input, same + 1, &bytes);

			if (size < 0)
				return (int)size;
			if ((size_t)size <= same || bytes[same] != (uint8_t)signature[same])
				break;
		}
		if (!signature[same])
			*found = &signatures[i];
	}
	return 0;
}

static ssize_t peek_sample(struct input *input, bool may_wait, const uint8_t **bytes)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };
	ssize_t size = input_peek(input, input->live ? 1 : SAMPLE_SIZE, bytes);

	while (may_wait && size > 0 && size < SAMPLE_SIZE && !input->at_end &&
	       poll(&readable, 1, QUIET_MILLISECONDS))
		size = input_peek(input, size + 1, bytes);
	return MIN(size, SAMPLE_SIZE);
}

/* Logs have NULs and noise too, so this goes by proportions. */
static bool looks_like_text(const uint8_t *bytes, size_t size)
{
	size_t text = 0, other = 0;

	if (text_detect(bytes, size).mark_size)
		return true;
	for (size_t i = 0; i < size; i++) {
		if (!bytes[i] || bytes[i] == ETE_IGNORE)
			continue;
		if (size - i >= 2 && !memcmp(bytes + i, UTF8_NO_BREAK_SPACE, 2))
			i++; /* a dump that was copied from a web page may be half made of these */
		else if ((bytes[i] >= ' ' && bytes[i] < 0x7f) || strchr("\t\n\r\033", bytes[i]))
			text++;
		else
			other++;
	}
	return text > 2 * other;
}

static int raw_read(struct input *input, struct delivery *delivery)
{
	const struct capture_buffer buffer = {
		.trace = { .name = "raw", .may_have_stop_mark = true },
		.size = input->live ? BUFFER_SIZE_UNKNOWN : input->size,
	};
	uint64_t all = UINT64_MAX;
	int err = delivery->sink.begin(delivery, &buffer);

	if (!err)
		err = delivery_copy(delivery, input, &all);
	return err ? err : delivery->sink.end(delivery);
}

static int recognise(struct input *input, struct delivery *delivery)
{
	bool is_described = options_describe_source(delivery->options);
	struct capture_facts *facts = delivery->facts;
	const struct signature *signature;
	const uint8_t *bytes;
	int err = find_signature(input, &signature);

	if (err)
		return err;
	if (signature && signature->complaint)
		return diag_fail(input->diag, ERR_FORMAT, "%s: %s", input->name,
				 signature->complaint);

	ssize_t size = peek_sample(input, is_described, &bytes);

	if (size < 0)
		return (int)size;
	facts->kind = signature ? CAPTURE_PERF : delivery->options->kind;
	if (!size) {
		facts->kind = CAPTURE_LOG;
		delivery_hint(delivery, "it is empty");
	} else if (facts->kind == CAPTURE_UNKNOWN) {
		bool is_text = looks_like_text(bytes, size);

		/* Undescribed, it can only be of use as a log, however noisy its start. */
		facts->kind = is_text || !is_described ? CAPTURE_LOG : CAPTURE_RAW;
		if (!is_text && !is_described)
			delivery_hint(delivery, "it is not text; if it is a raw trace buffer, "
						"describe it with --core or --protocol");
	}
	return 0;
}

int capture_read_input(struct input *input, const struct capture_options *options,
		       const struct capture_sink *sink, struct capture_facts *facts)
{
	struct delivery delivery;

	*facts = (struct capture_facts){ .name = input->name };
	delivery_init(&delivery, options, sink, input->diag, facts);
	capture_watch_input(input, &delivery);

	int err = recognise(input, &delivery);

	if (!err && facts->kind == CAPTURE_LOG)
		err = log_read(input, sink, &delivery);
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
