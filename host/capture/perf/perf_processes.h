/* Places the user's images by a perf.data file's mmap records. Other files are not kept. */
#pragma once

#include "base/util.h"
#include "capture/perf/perf_units.h"
#include "image/address_map.h"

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
