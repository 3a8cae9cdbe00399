/* Gathers the notes of a crash dump, which may span R lines, into one event. */
#pragma once

#include "decode/records/ring/replay.h"
#include "fwtrace_wire.h"

#define CRASH_REGISTERS_MAX 64

struct backtrace_entry {
	uint64_t callee, site;
};

/* All zero means that no dump is open. */
struct crash_dump {
	bool open;
	char reason[FWTRACE_WIRE_NAME_MAX + 1];
	size_t missing; /* innermost calls that the backtrace lacks */
	struct crash_register registers[CRASH_REGISTERS_MAX];
	char names[CRASH_REGISTERS_MAX][FWTRACE_WIRE_NAME_MAX + 1];
	size_t register_count;
	ARRAY(struct backtrace_entry)
	calls; /* the crash's own and then each task's, innermost first */
	const struct track *task;
	ARRAY(struct crash_task) tasks;
	size_t missing_tasks;
	enum object_kind awaited_kind; /* by the last of those */
};

void crash_dump_free(struct crash_dump *dump);

void crash_dump_begin(struct crash_dump *dump, const char *reason, uint64_t missing,
		      const struct core *core);
/* These three do nothing outside a dump, or past a limit. False means that memory ran out. */
void crash_dump_add_register(struct crash_dump *dump, const char *name, uint64_t value);
bool crash_dump_add_call(struct crash_dump *dump, uint64_t callee, uint64_t site);
/* Calls that are added after this are the task's. */
bool crash_dump_add_task(struct crash_dump *dump, const struct crash_task *task);

/* Passes on the dump, if one is open. */
int crash_dump_end(struct crash_dump *dump, const struct replay *replay);
