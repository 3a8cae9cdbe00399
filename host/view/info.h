/* What a capture holds, its totals and its losses. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "decode/coresight/summary.h"

struct info {
	const struct profile *profile;
	const struct events *events;
	const struct stacks *stacks;
	const struct capture_summary *trace;
	uint64_t boots;
};

void info_write_text(FILE *file, const struct info *info);
void info_write_json(FILE *file, const struct info *info);
