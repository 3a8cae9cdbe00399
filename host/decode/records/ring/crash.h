/* Gathers the notes of a crash dump, which may span lines, into one event. */
#pragma once

#include "decode/records/ring/replay.h"

#define PACKED_NAME_MAX     40
#define CRASH_REGISTERS_MAX 64

struct crash_frame {
	uint64_t callee, site;
};

/* Starts zeroed. */
struct crash_dump {
	bool open;
	char reason[PACKED_NAME_MAX + 1];
	size_t missing;
	struct crash_register registers[CRASH_REGISTERS_MAX];
	char names[CRASH_REGISTERS_MAX][PACKED_NAME_MAX + 1];
	size_t register_count;
	ARRAY(struct crash_frame) frames; /* innermost first */
};

void crash_dump_free(struct crash_dump *dump);

void crash_dump_begin(struct crash_dump *dump, const char *reason, uint64_t missing);
/* These two ignore what comes outside a dump, or past a limit. False if memory ran out. */
void crash_dump_register(struct crash_dump *dump, const char *name, uint64_t value);
bool crash_dump_frame(struct crash_dump *dump, uint64_t callee, uint64_t site);

/* Passes on the dump, if one is open. */
int crash_dump_end(struct crash_dump *dump, const struct replay *replay);
