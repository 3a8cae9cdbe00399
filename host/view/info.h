/* What a capture holds, its totals and its losses. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "base/json.h"
#include "model/instruction_trace.h"

struct info {
	const struct profile *profile;
	const struct events *events;
	const struct stacks *stacks;
	const char *capture_kind;
	const struct trace_totals *trace;
	bool has_trace;
};

void info_write_text(FILE *file, const struct info *info);
void info_write_json(FILE *file, const struct info *info);

/* The last part of the text: a table of the trace sources and their totals. */
void source_table_write(FILE *file, const struct trace_totals *totals);
/* The same as the member "sources". */
void source_table_write_json(struct json *json, const struct trace_totals *totals);
