/* What `info` and `html` say about a capture that the pipeline has read. */
#pragma once

#include "pipeline/pipeline.h"
#include "view/totals.h"

static inline struct info info_of(const struct profile *profile, const struct pipeline *pipeline)
{
	const struct capture_summary *trace = &pipeline->trace;

	return (struct info){ .profile = profile,
			      .events = &pipeline->events,
			      .stacks = &pipeline->stacks,
			      .capture_kind = capture_kind_name(trace->info.kind),
			      .log_size = trace->info.log_size,
			      .trace = &trace->totals,
			      .has_trace = trace->info.buffers };
}
