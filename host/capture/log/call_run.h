/* Call records in bulk. They are most of a log in text mode, and an item for each takes longer. */
#pragma once

#include "capture/log/console.h"

#define CALL_RUN_MAX 256

/* Consecutive lines of one size, each of which is a 32-bit call record and nothing else. */
struct call_run {
	const char *bytes;
	size_t count;
	size_t line_size, ending_size; /* the first includes the second */
	uint64_t first_line;
	struct {
		uint32_t callee, caller;
	} records[CALL_RUN_MAX];
};

/* Takes the place of a console_item_fn for each record, which is faster. */
typedef int call_run_fn(void *ctx, const struct call_run *run);

static inline struct console_item call_run_item(const struct call_run *run, size_t index)
{
	return (struct console_item){
		CONSOLE_CALL,
		run->first_line + index,
		run->bytes + index * run->line_size,
		run->line_size,
		run->ending_size,
		.call = { run->records[index].callee, run->records[index].caller, .digits = 8 },
	};
}

/* Fills in all but `first_line`. False if the first line is not such a record, with LF or CR LF. */
bool parse_call_run(const char *at, size_t size, struct call_run *run);

/* As console_scan(), but records that form runs go to `emit_run`, unless that is NULL. */
int console_scan_runs(struct input *input, console_item_fn *emit, call_run_fn *emit_run, void *ctx);
