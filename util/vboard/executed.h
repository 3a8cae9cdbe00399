/* The list of executed instructions, and the totals of a run. */
#pragma once

#include <stdio.h>

#include "base/util.h"
#include "vboard/execution.h"

struct totals {
	uint64_t instructions, taken_branches, traced_instructions, exceptions, trace_bytes;
	uint64_t running_cycles; /* with the trace unit on */
	uint64_t enabled_cycles; /* of those, the ones that its filters let through */
};

struct executed {
	FILE *file; /* NULL for totals alone */
	bool traced_only;
	struct totals totals;
	/* Whether an instruction is traced is known only when its block ends. */
	uint64_t undecided;
	ARRAY(char) lines;
};

void executed_open(struct executed *list, FILE *file, bool traced_only);
void executed_close(struct executed *list);

void executed_hold_line(struct executed *list, const struct retired *instruction);
void executed_write_lines(struct executed *list, bool traced);
__attribute__((format(printf, 2, 3))) void executed_event(struct executed *list, const char *format,
							  ...);

static inline void executed_add(struct executed *list, const struct retired *instruction)
{
	list->totals.instructions++;
	list->totals.taken_branches += is_taken_branch(instruction);
	list->undecided++;
	if (list->file)
		executed_hold_line(list, instruction);
}

/* Gives the verdict on every instruction added since the last one. */
static inline void executed_decide(struct executed *list, bool traced)
{
	if (traced)
		list->totals.traced_instructions += list->undecided;
	list->undecided = 0;
	if (list->file)
		executed_write_lines(list, traced);
}
