/* Tells what kind of capture an input is, from its first bytes. */
#include <elf.h>
#include <poll.h>

#include "base/text.h"
#include "capture/dispatcher.h"
#include "capture/memory_dump.h"

#define SAMPLE_SIZE 4096
/* Enough for a protocol to show itself. */
#define PROTOCOL_SAMPLE_SIZE 256
/* A live input is judged by what it has sent once it has been quiet for this long. */
#define QUIET_MILLISECONDS 500
/* ETE's Ignore packet pads TRBE buffers. It is also the letter p, but is no sign of text. */
#define ETE_IGNORE 0x70

static const struct signature {
	const char *bytes;
	const char *error; /* NULL for perf.data */
} signatures[] = {
	{ "PERFILE2", NULL },
	{ "2ELIFREP", "is a big-endian perf.data file, which is not supported" },
	{ "\177ELF", "is an ELF file, not a capture; images are given with -e" },
	{ "\x1f\x8b\x08", "is compressed with gzip; unpack it, or pipe it through zcat" },
	{ "\xfd\x37zXZ", "is compressed with xz; unpack it, or pipe it through xzcat" },
	{ "\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it, or pipe it through zstdcat" },
	{ "BZh", "is compressed with bzip2; unpack it, or pipe it through bzcat" },
	{ "\x04\x22\x4d\x18", "is compressed with lz4; unpack it, or pipe it through lz4cat" },
	{ "PK\3\4", "is a zip archive; unpack it" },
};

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

static ssize_t peek_sample(struct input *input, ssize_t worth_waiting_for, const uint8_t **bytes)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };
	ssize_t size = input_peek(input, input->live ? 1 : SAMPLE_SIZE, bytes);

	while (size > 0 && size < worth_waiting_for && !input->at_end &&
	       poll(&readable, 1, QUIET_MILLISECONDS))
		size = input_peek(input, size + 1, bytes);
	return MIN(size, SAMPLE_SIZE);
}

/* Logs have NULs and noise too, so this goes by proportions. */
static bool looks_like_text(const uint8_t *bytes, size_t size)
{
	size_t text = 0, other = 0;

	if (text_detect(bytes, size).bom_size)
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

/* Text that went through an ITM's port 0 has a header byte of 1 to 3 for every four characters. */
static bool looks_like_itm_text(const uint8_t *bytes, size_t size)
{
	size_t headers = 0;

	for (size_t i = 0; i < size; i++)
		headers += bytes[i] >= 1 && bytes[i] <= 3;
	return headers > size / 8;
}

static bool is_elf_core(const uint8_t *bytes, size_t size)
{
	return size >= sizeof(Elf32_Ehdr) && !memcmp(bytes, ELFMAG, SELFMAG) &&
	       read_uint(bytes + offsetof(Elf32_Ehdr, e_type), 2, bytes[EI_DATA] == ELFDATA2MSB) ==
		       ET_CORE;
}

static bool starts_with_notice(const uint8_t *bytes, size_t size)
{
	static const char head[] = "~" FWTRACE_WIRE_NOTICE_TAG " ";

	return size >= strlen(head) && !memcmp(bytes, head, strlen(head));
}

/* Searching takes a pass over the whole file, so a log or a saved RTT stream is spared it. */
static bool may_be_memory(const uint8_t *bytes, size_t size)
{
	size_t zeros = 0;

	if (!size || starts_with_notice(bytes, size) || text_detect(bytes, size).unit > 1)
		return false;
	for (size_t i = 0; i < size; i++)
		zeros += !bytes[i];
	return zeros > size / 4 || !looks_like_text(bytes, size);
}

/* Returns 1 if the input is memory that holds the function tracer's ring. */
static int find_ring(struct input *input, const struct signature *signature)
{
	const uint8_t *bytes;
	ssize_t size = input->live ? 0 : peek_sample(input, 0, &bytes);

	if (size <= 0)
		return (int)size;
	if (!is_elf_core(bytes, size))
		return !signature && may_be_memory(bytes, size) ? memory_dump_has_ring(input) : 0;

	int found = memory_dump_has_ring(input);

	return found ? found :
		       diag_fail(
			       input->diag, ERR_FORMAT,
			       "%s: is an ELF core file with no ring in it; was the firmware built with CONFIG_TRACE_RING=y, and had it called fwtrace_start()?",
			       input->name);
}

static const struct trace_protocol *protocol_shown_by(const uint8_t *bytes, size_t size)
{
	for (const struct trace_protocol *const *row = trace_protocols; *row; row++)
		if ((*row)->recognises && (*row)->recognises(bytes, size))
			return *row;
	return NULL;
}

static bool looks_like_log(const uint8_t *bytes, size_t size)
{
	return looks_like_text(bytes, size) && !looks_like_itm_text(bytes, size);
}

int recognise_input(struct input *input, struct dispatcher *dispatcher)
{
	bool is_described = options_describe_source(dispatcher->options);
	struct capture_info *info = dispatcher->info;
	const struct signature *signature;
	const uint8_t *bytes;
	int err;

	if (input->is_console) {
		info->kind = CAPTURE_LOG;
		return 0;
	}
	if ((err = find_signature(input, &signature)))
		return err;
	if (!is_described && dispatcher->options->kind == CAPTURE_UNKNOWN &&
	    (err = find_ring(input, signature))) {
		info->kind = CAPTURE_MEMORY;
		return MIN(err, 0);
	}
	if (signature && signature->error)
		return diag_fail(input->diag, ERR_FORMAT, "%s: %s", input->name, signature->error);

	ssize_t size = peek_sample(input, is_described ? SAMPLE_SIZE : 0, &bytes);

	if (size > 0 && !looks_like_log(bytes, size))
		size = peek_sample(input, PROTOCOL_SAMPLE_SIZE, &bytes);
	if (size < 0)
		return (int)size;
	info->kind = signature ? CAPTURE_PERF : dispatcher->options->kind;
	if (!size) {
		info->kind = CAPTURE_LOG;
		dispatcher_hint(dispatcher, "it is empty");
	} else if (info->kind == CAPTURE_UNKNOWN) {
		const struct trace_protocol *shown = protocol_shown_by(bytes, size);
		bool is_text = !shown && looks_like_log(bytes, size);

		dispatcher->recognised = is_described ? NULL : shown;
		is_described |= shown != NULL;
		/* With no description, only a log can be read, so try it as one. */
		info->kind = is_text || !is_described ? CAPTURE_LOG : CAPTURE_RAW;
		if (!is_text && !is_described)
			dispatcher_hint(dispatcher, "it is not text; if it is a raw trace buffer, "
						    "describe it with --core or --protocol");
	}
	return 0;
}
