/* Places the user's images by a perf.data file's mmap records. Other files are not kept. */
#include "base/hash.h"
#include "capture/perf/perf.h"

#define KERNEL_PREFIX "[kernel.kallsyms]"

struct perf_task {
	uint32_t tid, pid;
	struct address_map images; /* empty unless this is a process with mappings of its own */
	UT_hash_handle hh;
};

/* A mapped file that has the build ID or the name of one of the user's images. */
struct perf_file {
	struct build_id build_id;
	bool was_noted;
	UT_hash_handle hh;
	char path[];
};

static bool is_kernel(const char *path)
{
	return !strncmp(path, KERNEL_PREFIX, strlen(KERNEL_PREFIX));
}

static bool has_name(const struct image *image, const char *path)
{
	const char *name = basename(image->path);

	return is_kernel(path) ? !strncmp(name, "vmlinux", 7) || !strncmp(name, "System.map", 10) :
				 !strcmp(name, basename(path));
}

/* perf pads a short ID with zeros, and cuts a long one. */
static bool has_build_id(const struct image *image, const struct build_id *id)
{
	size_t size = MIN(image->build_id.size, id->size);

	for (size_t i = size; i < id->size; i++)
		if (id->bytes[i])
			return false;
	return size && !memcmp(image->build_id.bytes, id->bytes, size);
}

static struct perf_task *find_task(const struct perf_processes *processes, uint32_t tid)
{
	struct perf_task *task;

	HASH_FIND(hh, processes->tasks, &tid, sizeof(tid), task);
	return task;
}

static int get_task(struct perf_processes *processes, uint32_t tid, struct perf_task **found)
{
	if ((*found = find_task(processes, tid)))
		return 0;
	if (HASH_COUNT(processes->tasks) == PERF_TASKS_MAX)
		return diag_fail(processes->diag, ERR_LIMIT, "%s: has more than %d threads",
				 processes->name, PERF_TASKS_MAX);
	if (!(*found = HASH_ADD_NEW(processes->tasks, tid, &tid, sizeof(tid))))
		return diag_no_memory(processes->diag);
	(*found)->pid = tid;
	return 0;
}

/* The latest mapping goes first, since it replaced whatever lay there. */
static int place(struct address_map *map, struct mapping mapping)
{
	size_t at = 0;

	while (at < map->mappings.count && (map->mappings.items[at].image != mapping.image ||
					    map->mappings.items[at].offset != mapping.offset))
		at++;
	if (at == PERF_MAPPINGS_MAX)
		at--;
	if (at == map->mappings.count && address_map_add(map, mapping))
		return ERR_MEMORY;
	memmove(map->mappings.items + 1, map->mappings.items, at * sizeof(mapping));
	map->mappings.items[0] = mapping;
	return 0;
}

static int count_mappings(struct perf_processes *processes, size_t count)
{
	if ((processes->mappings_made += count) <= PERF_TOTAL_MAPPINGS_MAX)
		return 0;
	return diag_fail(processes->diag, ERR_LIMIT,
			 "%s: its processes have more than %d mappings of the images",
			 processes->name, PERF_TOTAL_MAPPINGS_MAX);
}

static int place_in_task(struct perf_processes *processes, struct perf_task *task,
			 struct mapping mapping)
{
	int err = count_mappings(processes, 1);

	return err ? err : place(&task->images, mapping);
}

static int inherit(struct perf_processes *processes, struct perf_task *task,
		   const struct address_map *from)
{
	int err = count_mappings(processes, from->mappings.count);

	task->images.mappings.count = 0;
	for (size_t i = 0; !err && i < from->mappings.count; i++)
		err = address_map_add(&task->images, from->mappings.items[i]);
	return err;
}

static int place_everywhere(struct perf_processes *processes, struct mapping mapping)
{
	int err = place(&processes->shared, mapping);

	for (struct perf_task *task = processes->tasks; !err && task; task = task->hh.next)
		err = task->images.mappings.count ? place_in_task(processes, task, mapping) :
						    count_mappings(processes, 1);
	return err ? err : place(&processes->all, mapping);
}

int perf_processes_init(struct perf_processes *processes, const struct address_map *given,
			const char *name, struct diag *diag)
{
	static const struct address_map none;
	int err = 0;

	*processes = (struct perf_processes){ .given = given ? given : &none,
					      .name = name,
					      .diag = diag };
	for (size_t i = 0; !err && i < processes->given->mappings.count; i++)
		if (processes->given->mappings.items[i].offset_given)
			err = place_everywhere(processes, processes->given->mappings.items[i]);
	return err;
}

static void free_task(struct perf_task *task)
{
	address_map_free(&task->images);
	free(task);
}

void perf_processes_free(struct perf_processes *processes)
{
	HASH_RELEASE(processes->tasks, free_task);
	HASH_RELEASE(processes->files, free);
	address_map_free(&processes->shared);
	address_map_free(&processes->all);
}

static struct perf_file *find_file(const struct perf_processes *processes, const char *path)
{
	struct perf_file *file;

	HASH_FIND_STR(processes->files, is_kernel(path) ? KERNEL_PREFIX : path, file);
	return file;
}

int perf_processes_add_build_id(struct perf_processes *processes, const char *path,
				const struct build_id *id)
{
	struct perf_file *file = find_file(processes, path);
	bool is_relevant = false;

	for (size_t i = 0; i < processes->given->mappings.count; i++) {
		const struct image *image = processes->given->mappings.items[i].image;

		is_relevant |= has_name(image, path) || has_build_id(image, id);
	}
	if (!file && is_relevant && HASH_COUNT(processes->files) < PERF_MAPPINGS_MAX) {
		path = is_kernel(path) ? KERNEL_PREFIX : path;
		if (!(file = HASH_ADD_NEW(processes->files, path, path, strlen(path))))
			return diag_no_memory(processes->diag);
	}
	if (file)
		file->build_id = *id;
	return 0;
}

int perf_processes_add_thread(struct perf_processes *processes, uint32_t pid, uint32_t tid)
{
	struct perf_task *task;
	int err;

	if (!processes->given->mappings.count || (pid == tid && !find_task(processes, tid)))
		return 0;
	if (!(err = get_task(processes, tid, &task)))
		task->pid = pid;
	return err;
}

int perf_processes_fork(struct perf_processes *processes, uint32_t parent, uint32_t child)
{
	const struct perf_task *from = find_task(processes, parent);
	struct perf_task *to;

	if (parent == child || !from || !from->images.mappings.count)
		return 0;

	int err = get_task(processes, child, &to);

	return err ? err : inherit(processes, to, &from->images);
}

/* A build ID decides where both sides have one, and otherwise the name does. */
static const struct mapping *match_image(const struct perf_processes *processes, const char *path)
{
	struct perf_file *file = find_file(processes, path);
	const struct mapping *by_name = NULL, *other_build = NULL;
	char recorded[2 * BUILD_ID_MAX + 1];

	for (size_t i = 0; i < processes->given->mappings.count; i++) {
		const struct mapping *mapping = &processes->given->mappings.items[i];

		if (file && has_build_id(mapping->image, &file->build_id))
			return mapping;
		if (has_name(mapping->image, path))
			*(file && mapping->image->build_id.size ? &other_build : &by_name) =
				mapping;
	}
	if (file && other_build && !by_name && !file->was_noted) {
		file->was_noted = true;
		diag_note(processes->diag,
			  "%s: %s is another build than the %s that ran, whose ID is %s",
			  processes->name, other_build->image->path, file->path,
			  build_id_format(&file->build_id, recorded));
	}
	return by_name;
}

/* The kernel's record names a symbol and gives its address, which shows where KASLR put it. */
static uint64_t kernel_offset(const struct image *image, const struct perf_mmap *mmap)
{
	const char *symbol = mmap->path + strlen(KERNEL_PREFIX);
	uint64_t linked;

	if (!image_find_symbol(image, *symbol ? symbol : "_text", &linked))
		return 0;
	return (mmap->file_offset ? mmap->file_offset : mmap->start) - linked;
}

static bool find_offset(const struct image *image, const struct perf_mmap *mmap, uint64_t *offset)
{
	if (is_kernel(mmap->path)) {
		*offset = kernel_offset(image, mmap);
		return true;
	}
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct image_segment *segment = &image->segments[i];

		if (segment->executable &&
		    segment->file_offset + segment->size > mmap->file_offset &&
		    segment->file_offset < mmap->file_offset + mmap->size) {
			*offset = mmap->start - mmap->file_offset + segment->file_offset -
				  segment->address;
			return true;
		}
	}
	return false;
}

int perf_processes_map(struct perf_processes *processes, const struct perf_mmap *mmap)
{
	struct perf_task *task;
	int err;

	if (mmap->build_id.size &&
	    (err = perf_processes_add_build_id(processes, mmap->path, &mmap->build_id)))
		return err;

	const struct mapping *given = match_image(processes, mmap->path);
	struct mapping mapping = { .image = given ? given->image : NULL };

	if (!given || given->offset_given || !find_offset(mapping.image, mmap, &mapping.offset))
		return 0;
	if (mmap->pid == PERF_NO_TASK)
		return place_everywhere(processes, mapping);
	if ((err = get_task(processes, mmap->pid, &task)) ||
	    (!task->images.mappings.count &&
	     (err = inherit(processes, task, &processes->shared))) ||
	    (err = place_in_task(processes, task, mapping)))
		return err;
	return place(&processes->all, mapping);
}

const struct address_map *perf_processes_images(const struct perf_processes *processes,
						uint32_t tid)
{
	const struct perf_task *task = find_task(processes, tid);

	if (tid == PERF_NO_TASK)
		return &processes->all;
	if (task && task->pid != tid)
		task = find_task(processes, task->pid);
	return task && task->images.mappings.count ? &task->images : &processes->shared;
}

void perf_processes_note_unused(const struct perf_processes *processes, bool saw_build_ids)
{
	for (size_t i = 0; i < processes->given->mappings.count; i++) {
		const struct image *image = processes->given->mappings.items[i].image;
		bool is_used = false;

		for (size_t m = 0; m < processes->all.mappings.count; m++)
			is_used |= processes->all.mappings.items[m].image == image;
		if (!is_used)
			diag_note(processes->diag,
				  "%s: no mapping matches %s by %s; -e FILE@OFFSET "
				  "places it by hand",
				  processes->name, image->path,
				  saw_build_ids ? "build ID or name" :
						  "name (a pipe hides the table of build IDs)");
	}
}
