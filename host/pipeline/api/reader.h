/*
 * libfwtrace: reads a capture of any kind, and reports what ran. Installed as <fwtrace/reader.h>.
 * Later releases may add members at the end of any struct, so start yours from zero.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fwtrace_image {
	const char *path;
	uint64_t offset;      /* added to its addresses at run time; 0: use the capture's offset */
	bool is_symbol_table; /* the output of nm, or a System.map; else an ELF file */
};

struct fwtrace_trace_register {
	const char *name; /* as in Arm's manuals, such as "TRCCONFIGR" */
	uint32_t value;
};

/* What to read from a log that has both function records and a CoreSight dump. */
enum fwtrace_use {
	FWTRACE_USE_FIRST,
	FWTRACE_USE_RECORDS,
	FWTRACE_USE_TRACE,
};

struct fwtrace_options {
	const struct fwtrace_image *images;
	size_t image_count;
	enum fwtrace_use use;
	/* These describe a raw buffer or a hex dump, as --core and --reg do. */
	const char *core;
	const struct fwtrace_trace_register *registers;
	size_t register_count;
	unsigned int threads; /* that decode a long buffer; 0 is one for each processor */
};

struct fwtrace_function {
	uint32_t id; /* small, and the same throughout one fwtrace_read() */
	const char *name;
	const char *file; /* NULL if unknown */
	unsigned int line;
};

/* One activation of a function. Times and costs are in the result's unit. */
struct fwtrace_activation {
	struct fwtrace_function function;
	unsigned int core, depth;
	const char *track; /* the task or interrupt that it ran in */
	uint64_t start;
	/* These are set on leaving. */
	uint64_t end, self, total;
	bool returned; /* false if a gap, a longjmp or the end of the capture closed it */
};

struct fwtrace_totals {
	struct fwtrace_function function;
	uint64_t calls, self, total;
};

/*
 * Any callback may be NULL. They run one at a time, but on other threads unless `threads` is 1.
 * What they are shown is valid only during the call. A result other than zero stops the reading.
 */
struct fwtrace_listener {
	void *ctx;
	/* Every call, from any kind of capture. */
	int (*call)(void *ctx, const struct fwtrace_function *caller,
		    const struct fwtrace_function *callee, uint64_t count);
	/* Where the capture has returns too. Whatever is entered is also left. */
	int (*enter)(void *ctx, const struct fwtrace_activation *activation);
	int (*leave)(void *ctx, const struct fwtrace_activation *activation);
	/* Instruction trace only: `count` instructions ran from `start` up to `end`. */
	int (*executed)(void *ctx, unsigned int core, uint64_t start, uint64_t end,
			unsigned int count);
	/* Something is missing here. */
	int (*gap)(void *ctx, const char *cause);
	/* After the capture, once for each function that was seen. */
	int (*totals)(void *ctx, const struct fwtrace_totals *totals);
	/* What the tools would print on standard error, such as a summary of the losses. */
	void (*note)(void *ctx, const char *message);
};

struct fwtrace_result {
	uint64_t calls, instructions, gaps;
	/* "ns", "cycles", "instructions" or "ticks"; "calls" if the capture has no costs. */
	const char *unit;
	char error[1024]; /* after FWTRACE_FAILED: the file, the place and the cause */
};

enum fwtrace_status {
	FWTRACE_DONE,
	FWTRACE_FAILED,
	FWTRACE_STOPPED, /* by a callback */
};

/* `path` is a file, a snapshot directory or "-". `options` and `listener` may be NULL. */
enum fwtrace_status fwtrace_read(const char *path, const struct fwtrace_options *options,
				 const struct fwtrace_listener *listener,
				 struct fwtrace_result *result);

/* Such as "0.1.0". */
const char *fwtrace_version(void);

#ifdef __cplusplus
}
#endif
