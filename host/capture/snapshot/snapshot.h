/* A snapshot directory (Arm's Trace and Debug Snapshot format, version 1.0), as it is read. */
#pragma once

#include "base/input.h"
#include "base/util.h"
#include "capture/buffer.h"

/* An .ini file in any encoding, as a list of entries. Names are not case-sensitive. */
#define INI_FILE_SIZE_MAX    (4 << 20)
#define INI_FILE_ENTRIES_MAX 32768

struct ini_entry {
	char *section, *key, *value;
	uint64_t line;
};

struct ini_file {
	char *name; /* for messages */
	ARRAY(struct ini_entry) entries;
};

/* Lines that are neither a section nor an entry are skipped. Free the file even after an error. */
int ini_file_read(struct ini_file *file, struct input *input);
void ini_file_free(struct ini_file *file);

/* The first entry of `section` after `previous`, which may be NULL; NULL at the end. */
const struct ini_entry *ini_file_next(const struct ini_file *file, const char *section,
				      const struct ini_entry *previous);
const struct ini_entry *ini_file_find(const struct ini_file *file, const char *section,
				      const char *key);
/* "" if there is no such entry. */
const char *ini_file_value(const struct ini_file *file, const char *section, const char *key);

#define ini_file_for_each(entry, file, section)                                           \
	for (const struct ini_entry *(entry) = ini_file_next(file, section, NULL); entry; \
	     (entry) = ini_file_next(file, section, entry))

/* Reads decimal, or hex after 0x. */
int ini_file_number(const struct ini_file *file, const struct ini_entry *entry, struct diag *diag,
		    uint64_t *number);

#define SNAPSHOT_INDEX "snapshot.ini"

#define SNAPSHOT_DEVICES_MAX 4096
#define SNAPSHOT_BUFFERS_MAX 4096
#define SNAPSHOT_DUMPS_MAX   4096
/* Pairs of a source and a buffer that it writes to. */
#define SNAPSHOT_LINKS_MAX 16384
/* Of all its .ini files together. */
#define SNAPSHOT_INI_SIZE_MAX (32 << 20)

struct mapped_file {
	void *bytes;
	size_t size;
};

struct snapshot_device {
	struct ini_file ini;
	const char *name, *location;
	bool is_core, is_source;
	struct trace_source source;
	struct traced_core core;
	ARRAY(struct memory_dump) dumps;
};

struct snapshot {
	const char *directory;
	struct diag *diag;
	uint64_t ini_size;
	ARRAY(struct snapshot_device) devices;
	ARRAY(struct mapped_file) files;
};

/* The caller frees it; NULL if memory ran out. */
char *snapshot_file_path(const struct snapshot *snapshot, const char *name);
/* Opens a regular file that the snapshot names. `path` is set, and must be freed, even on error. */
int snapshot_open_file(const struct snapshot *snapshot, const char *name, struct diag *diag,
		       char **path, struct input *input);
int snapshot_read_ini(struct snapshot *snapshot, const char *name, struct ini_file *ini);

/* Reads the devices that snapshot.ini lists, and ties each source to its core. */
int snapshot_read_devices(struct snapshot *snapshot, const struct ini_file *index,
			  const struct ini_file *trace);
void snapshot_free_devices(struct snapshot *snapshot);

/* By name, or by location after an @. NULL if there is none. */
struct snapshot_device *snapshot_find_device(const struct snapshot *snapshot, const char *name);
