/* The summary of the fault or hang that ends a dump. */
#pragma once

#include "decode/callstack/builder.h"
#include "decode/callstack/tracer_filter.h"

/* Sends a POINT_CRASH, with the builder's stack as the backtrace. */
int trace_crash_report(struct callstack_builder *builder, const struct trace_source *source,
		       const struct address_map *images, const struct dump_facts *dump,
		       const struct crash_site *site);
