/* What the files of the perf.data reader share. */
#pragma once

#include "capture/dispatcher.h"

#define PERF_ATTR_SAMPLE_TYPE 24 /* its offset in a perf_event_attr */
#define PERF_RECORD_BUILD_ID  67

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

#define PERF_TASKS_MAX    (1 << 18)
#define PERF_MAPPINGS_MAX 256 /* of the user's images, in one process */
/* Mappings in all processes together, counting the copies that each fork makes. */
#define PERF_TOTAL_MAPPINGS_MAX SMALLER_IF_FUZZING(1 << 22, 1 << 16)

/* An executable mapping, as an MMAP record gives it. */
struct perf_mmap {
	uint32_t pid; /* PERF_NO_TASK for the kernel */
	uint64_t start, size, file_offset;
	const char *path;
	struct build_id build_id;
};

/* Which of the user's images each process has, and where. */
struct perf_processes {
	const struct address_map *given; /* the user's images */
	struct address_map shared;       /* the kernel, and images that the user placed */
	struct address_map all;          /* of every process together */
	struct perf_task *tasks;
	struct perf_file *files;
	uint64_t mappings_made;
	struct diag *diag;
	const char *name;
};

int perf_processes_init(struct perf_processes *processes, const struct address_map *given,
			const char *name, struct diag *diag);
void perf_processes_free(struct perf_processes *processes);

int perf_processes_add_build_id(struct perf_processes *processes, const char *path,
				const struct build_id *id);
int perf_processes_add_thread(struct perf_processes *processes, uint32_t pid, uint32_t tid);
int perf_processes_fork(struct perf_processes *processes, uint32_t parent, uint32_t child);
int perf_processes_map(struct perf_processes *processes, const struct perf_mmap *mmap);

const struct address_map *perf_processes_images(const struct perf_processes *processes,
						uint32_t tid);
/* Notes each of the user's images that no mapping matched. */
void perf_processes_note_unused(const struct perf_processes *processes, bool saw_build_ids);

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
