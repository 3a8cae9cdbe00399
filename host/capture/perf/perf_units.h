/* The trace units that a perf.data file describes. */
#pragma once

#include "base/util.h"
#include "decode/coresight/source.h"

/* What perf writes for a process, a thread or a CPU where there is none. */
#define PERF_NO_TASK UINT32_MAX

/* The trace unit of one CPU. */
struct perf_unit {
	uint32_t cpu;
	struct trace_source source;
	bool has_id;
	uint32_t sink; /* trace IDs are unique only within a sink; 0 if that is not known */
	bool is_unformatted;
	uint32_t tid; /* of the task that last started to trace here, or PERF_NO_TASK */
};

struct perf_units {
	ARRAY(struct perf_unit) list;
};

/* Reads the cs_etm part of an AUXTRACE_INFO record. Returns NULL, or what is wrong with it. */
const char *perf_units_parse(struct perf_units *units, const uint8_t *bytes, size_t size);
struct perf_unit *perf_units_find(const struct perf_units *units, uint32_t cpu);
