/* What a capture holds, its totals and its losses. */
#pragma once

#include <stdio.h>

#include "capture/summary.h"
#include "profile/profile.h"

struct info {
	const struct profile *profile;
	const struct events *events;
	const struct stacks *stacks;
	const struct capture_summary *trace;
	uint64_t boots;
};

void info_write_text(FILE *file, const struct info *info);
void info_write_json(FILE *file, const struct info *info);
