/* What each record of a perf.data file tells about the trace units and the processes. */
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "capture/perf/perf.h"

/* Records that perf adds to the kernel's, and kernel ones that older headers lack. */
#define RECORD_HW_ID         21
#define RECORD_ATTR          64
#define RECORD_TRACING_DATA  66
#define RECORD_AUXTRACE_INFO 70
#define RECORD_AUXTRACE      71
#define RECORD_COMPRESSED    81
#define RECORD_COMPRESSED2   83

#define AUXTRACE_CS_ETM    3
#define AUX_UNFORMATTED    0x0100
#define AUX_GAP_FLAGS      (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)
#define MISC_MMAP_BUILD_ID (1u << 14)
#define MISC_BUILD_ID_SIZE (1u << 15)
#define PERF_BUILD_ID_SIZE 20
#define FRAGMENTS_MAX      4096

/* The path that ends a record's own fields, or NULL. */
static const char *path_at(const struct perf_record *record, size_t offset)
{
	const char *path = (const char *)record->body + offset;

	return offset < record->size && memchr(path, '\0', record->size - offset) ? path : NULL;
}

static struct build_id build_id_at(const uint8_t *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, PERF_BUILD_ID_SIZE) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

/* The CPU and the thread from the sample fields that end a kernel record, where it has them. */
static void read_sample_id(const struct perf_reader *perf, const struct perf_record *record,
			   size_t own_size, uint32_t *cpu, uint32_t *tid)
{
	const uint64_t before_cpu =
		PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	size_t cpu_at = own_size + 8 * (size_t)__builtin_popcountll(perf->sample_type & before_cpu);

	*cpu = *tid = PERF_NO_TASK;
	if ((perf->sample_type & PERF_SAMPLE_TID) && record->size >= own_size + 8)
		*tid = read_le32(record->body + own_size + 4);
	if ((perf->sample_type & PERF_SAMPLE_CPU) && record->size >= cpu_at + 8)
		*cpu = read_le32(record->body + cpu_at);
}

static int take_mmap(struct perf_reader *perf, const struct perf_record *record)
{
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	struct perf_mmap mmap = { .path = path_at(record, is_mmap2 ? 64 : 32) };
	const uint8_t *body = record->body;

	if (!mmap.path || (record->misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    (is_mmap2 && !(read_le32(body + 56) & PROT_EXEC)))
		return 0;
	mmap.pid = read_le32(body);
	mmap.start = read_le64(body + 8);
	mmap.size = read_le64(body + 16);
	mmap.file_offset = read_le64(body + 24);
	if (is_mmap2 && (record->misc & MISC_MMAP_BUILD_ID))
		mmap.build_id = build_id_at(body + 36, body[32]);
	return perf_processes_map(&perf->processes, &mmap);
}

static int take_build_id(struct perf_reader *perf, const struct perf_record *record)
{
	const char *path = path_at(record, 28);

	if (!path)
		return 0;

	const struct build_id id = build_id_at(record->body + 4, record->misc & MISC_BUILD_ID_SIZE ?
									 record->body[24] :
									 PERF_BUILD_ID_SIZE);

	return perf_processes_add_build_id(&perf->processes, path, &id);
}

static int take_thread(struct perf_reader *perf, const struct perf_record *record)
{
	uint32_t pid = read_le32(record->body), tid = read_le32(record->body + 4), cpu, sampled_tid;

	if (record->type == PERF_RECORD_ITRACE_START) {
		read_sample_id(perf, record, 8, &cpu, &sampled_tid);

		struct perf_unit *unit = perf_units_find(&perf->units, cpu);

		if (unit)
			unit->tid = tid;
	}
	return perf_processes_add_thread(&perf->processes, pid, tid);
}

static int take_fork(struct perf_reader *perf, const struct perf_record *record)
{
	uint32_t pid = read_le32(record->body);
	int err = perf_processes_add_thread(&perf->processes, pid, read_le32(record->body + 8));

	return err ? err : perf_processes_fork(&perf->processes, read_le32(record->body + 4), pid);
}

static int take_attr(struct perf_reader *perf, const struct perf_record *record)
{
	if (!perf->sample_type)
		perf->sample_type = read_le64(record->body + PERF_ATTR_SAMPLE_TYPE);
	return 0;
}

static int take_info(struct perf_reader *perf, const struct perf_record *record)
{
	const char *problem;

	if (read_le32(record->body) != AUXTRACE_CS_ETM)
		return perf_bad_record(perf, "the trace", "is not CoreSight's (cs_etm)");
	perf->latest_unit = NULL;
	problem = perf_units_parse(&perf->units, record->body + 8, record->size - 8);
	return problem ? perf_bad_record(perf, "the description of the trace units", problem) : 0;
}

static int take_hw_id(struct perf_reader *perf, const struct perf_record *record)
{
	uint64_t value = read_le64(record->body);
	uint32_t cpu, tid;

	if (value >> 60)
		return perf_bad_record(perf, "the trace ID record", "is of an unknown version");
	read_sample_id(perf, record, 8, &cpu, &tid);

	struct perf_unit *unit = perf_units_find(&perf->units, cpu);

	if (unit) {
		unit->source.id = value % TRACE_ID_COUNT;
		unit->has_id = true;
		unit->sink = (uint32_t)(value >> 8);
	}
	return 0;
}

static int take_aux(struct perf_reader *perf, const struct perf_record *record)
{
	uint64_t size = read_le64(record->body + 8), flags = read_le64(record->body + 16);
	/* In snapshot mode the record gives where the data ends, not where it starts. */
	struct perf_fragment fragment = {
		.end = read_le64(record->body) + (flags & PERF_AUX_FLAG_OVERWRITE ? 0 : size),
		.ends_in_gap = flags & AUX_GAP_FLAGS,
	};

	read_sample_id(perf, record, 24, &fragment.cpu, &fragment.tid);
	perf->latest_unit = perf_units_find(&perf->units, fragment.cpu);
	if (perf->latest_unit)
		perf->latest_unit->is_unformatted = flags & AUX_UNFORMATTED;
	else
		for (size_t i = 0; i < perf->units.list.count; i++)
			perf->units.list.items[i].is_unformatted = flags & AUX_UNFORMATTED;
	if (!(flags & PERF_AUX_FLAG_OVERWRITE))
		perf->announced_bytes += size;
	if (size && perf->fragments.count < FRAGMENTS_MAX &&
	    !array_push(&perf->fragments, fragment))
		return diag_no_memory(perf->input->diag);
	return 0;
}

static int take_tracing_data(struct perf_reader *perf, const struct perf_record *record)
{
	return input_discard(perf->input, read_le32(record->body));
}

static int take_compressed(struct perf_reader *perf, const struct perf_record *record)
{
	(void)record;
	if (!perf->saw_compressed)
		diag_note(perf->input->diag,
			  "%s: skipped compressed records; `perf inject` unpacks them",
			  perf->input->name);
	perf->saw_compressed = true;
	return 0;
}

static const struct record_handler {
	uint32_t type;
	size_t min_size;
	int (*take)(struct perf_reader *perf, const struct perf_record *record);
} handlers[] = {
	{ PERF_RECORD_MMAP, 32, take_mmap },
	{ PERF_RECORD_MMAP2, 64, take_mmap },
	{ PERF_RECORD_COMM, 8, take_thread },
	{ PERF_RECORD_ITRACE_START, 8, take_thread },
	{ PERF_RECORD_FORK, 16, take_fork },
	{ PERF_RECORD_AUX, 24, take_aux },
	{ RECORD_HW_ID, 8, take_hw_id },
	{ RECORD_ATTR, PERF_ATTR_SAMPLE_TYPE + 8, take_attr },
	{ RECORD_TRACING_DATA, 4, take_tracing_data },
	{ PERF_RECORD_BUILD_ID, 28, take_build_id },
	{ RECORD_AUXTRACE_INFO, 8, take_info },
	{ RECORD_AUXTRACE, 36, perf_take_trace },
	{ RECORD_COMPRESSED, 0, take_compressed },
	{ RECORD_COMPRESSED2, 0, take_compressed },
};

int perf_take_record(struct perf_reader *perf, const struct perf_record *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].type == record->type && record->size >= handlers[i].min_size)
			return handlers[i].take(perf, record);
	return 0;
}
