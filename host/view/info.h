/* What a capture holds, its totals and its losses. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"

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
