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

struct executed_list {
	FILE *file; /* NULL: keep only the totals */
	bool traced_only;
	bool marks_returns; /* from exceptions */
	struct totals totals;
	/* The pending instructions. Whether they are traced is known only when their block ends. */
	uint64_t pending_count;
	ARRAY(char) lines;
};

void executed_open(struct executed_list *list, FILE *file, bool traced_only, bool marks_returns);
void executed_close(struct executed_list *list);

void executed_buffer_line(struct executed_list *list,
			  const struct retired_instruction *instruction);
void executed_write_lines(struct executed_list *list, bool traced);
__attribute__((format(printf, 2, 3))) void executed_event(struct executed_list *list,
							  const char *format, ...);

static inline void executed_add(struct executed_list *list,
				const struct retired_instruction *instruction)
{
	list->totals.instructions++;
	list->totals.taken_branches += is_taken_branch(instruction);
	list->pending_count++;
	if (list->file)
		executed_buffer_line(list, instruction);
}

/* Marks all pending instructions as traced or not, and writes their lines. */
static inline void executed_mark_pending(struct executed_list *list, bool traced)
{
	if (traced)
		list->totals.traced_instructions += list->pending_count;
	list->pending_count = 0;
	if (list->file)
		executed_write_lines(list, traced);
}
