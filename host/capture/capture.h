/*
 * Reads a capture of any kind, recognised by its content, in one pass. It gives console
 * items and the bytes of trace buffers, and decodes neither.
 */
#pragma once

#include "capture/buffer.h"
#include "capture/log/call_run.h"
#include "decode/coresight/source.h"

/* The CPU models that --core knows: each one's protocol and ID registers. */
struct cpu_model {
	const char *name; /* as Arm writes it, such as "Cortex-M3" */
	const struct trace_protocol *protocol;
	enum cpu_profile profile;
	/* 0: use the protocol's default for this profile. */
	uint32_t registers[TRACE_REGISTER_COUNT];
};

extern const struct cpu_model cpu_models[];
extern const size_t cpu_model_count;

/* Case, punctuation and the word Cortex are optional. NULL if there is no such model. */
const struct cpu_model *cpu_model_find(const char *name);

void cpu_model_describe(const struct cpu_model *model, struct trace_source *source);

/* The profile that any name of a CPU model or an architecture implies, such as "ARMv7-M". */
enum cpu_profile cpu_profile_of(const char *name);

enum capture_kind {
	CAPTURE_UNKNOWN,
	CAPTURE_LOG, /* text, which may hold function records, dump blocks and hex dumps */
	CAPTURE_RAW,
	CAPTURE_SNAPSHOT,
	CAPTURE_PERF,
	CAPTURE_MEMORY, /* a memory dump or an ELF core file, with the function tracer's ring in it
			 */
};

struct register_setting {
	char name[32];
	uint32_t value;
	bool is_assumed; /* a default: ignored for a buffer that has `states_registers` */
};

/* All zero is the default. */
struct capture_options {
	enum capture_kind kind; /* CAPTURE_LOG or CAPTURE_RAW, to skip recognition */
	const char *buffer;     /* deliver only the buffer of this name */
	bool has_id;            /* decode only the source with this trace ID */
	uint8_t id;

	/* These describe a raw buffer or a hex dump; NULL means not given. */
	const struct cpu_model *cpu_model;
	const struct trace_protocol *protocol;
	bool reverse_words;
	/* These also correct what any other capture says about itself. */
	ARRAY(struct register_setting) registers;
	enum framing framing;

	const struct address_map *images; /* may be NULL */
	unsigned int threads;             /* for decoding; 0 is one for each processor */

	struct input *input; /* if not NULL it is read, and the path only names it */
	/* As in struct input, for every file that is read as a stream. */
	void (*before_read)(void *ctx, const struct input *input);
	void *ctx;
};

struct capture_sink {
	/* Gets every item of a log. May be NULL. */
	console_item_fn *console;
	call_run_fn *call_runs; /* if not NULL, gets the records that form runs instead */
	void *console_ctx;
	/* With no begin(), CoreSight trace is not looked for. */
	struct buffer_sink buffers;
	/* Called after an error, while the open buffer's description is valid. May be NULL. */
	void (*abandon)(void *buffers_ctx);
	/* Hold a buffer back, briefly and up to a limit, if only its end tells its size. */
	bool wants_sizes;
};

/* What is known about a capture once it has been read. */
struct capture_info {
	const char *name; /* for messages: the path, or "standard input" */
	enum capture_kind kind;
	uint64_t buffers; /* delivered */
	/* The first line of a dump block whose loss no buffer shows as a gap; 0 if there is none.
	 */
	uint64_t unread_dump_line;
	uint64_t log_size; /* in bytes, if it is a log */
	/*
	 * The likely reason why no trace was found, or "": for example, a raw buffer given without
	 * --core. It is appended to the message about an empty result.
	 */
	char hint[256];
};

/* `path` is a file, a snapshot directory or "-". Finding no trace is not an error here. */
int capture_read(const char *path, const struct capture_options *options,
		 const struct capture_sink *sink, struct diag *diag, struct capture_info *info);

/* The same for an open input, which cannot be a snapshot. */
int capture_read_input(struct input *input, const struct capture_options *options,
		       const struct capture_sink *sink, struct capture_info *info);

/* "console log", "raw buffer", "snapshot", "perf.data" or "memory dump". */
const char *capture_kind_name(enum capture_kind kind);
