/* What the files of the perf.data reader share. */
#pragma once

#include "capture/dispatcher.h"
#include "capture/perf/perf_processes.h"
#include "capture/perf/perf_units.h"

#define PERF_ATTR_SAMPLE_TYPE 24 /* its offset in a perf_event_attr */
#define PERF_RECORD_BUILD_ID  67

struct perf_record {
	uint32_t type;
	uint16_t misc;
	const uint8_t *body; /* after the header */
	size_t size;
};

/* A range of perf's ring buffer, from an AUX record. Its data comes in an AUXTRACE record. */
struct perf_fragment {
	uint32_t cpu, tid;
	uint64_t end;
	bool ends_in_gap;
};

struct perf_reader {
	struct input *input;
	struct dispatcher *dispatcher;
	uint64_t record_offset;
	uint64_t sample_type;
	bool saw_build_ids, saw_compressed;

	struct perf_units units;
	struct perf_processes processes;
	ARRAY(struct perf_fragment) fragments;
	struct perf_unit *latest_unit;         /* of the latest AUX record */
	uint64_t announced_bytes, found_bytes; /* by AUX records; in AUXTRACE records */
	uint64_t buffers;

	ARRAY(struct trace_source) sources;
	uint32_t tid_by_id[TRACE_ID_COUNT];
};

int perf_take_record(struct perf_reader *perf, const struct perf_record *record);
int perf_take_trace(struct perf_reader *perf, const struct perf_record *record);

/* Fails with "NAME: offset N: WHAT WHY". */
int perf_bad_record(const struct perf_reader *perf, const char *what, const char *why);
