/* Writes everything in a snapshot but the trace itself: the .ini files and the memory dumps. */
#pragma once

#include "capture/snapshot/snapshot.h"
#include "capture/snapshot/staged_directory.h"

#define SNAPSHOT_NAME_SIZE 80
/* Takes the number of the buffer, counted from 0. */
#define SNAPSHOT_BUFFER_FILE "buffer%zu.bin"

struct written_buffer {
	char name[SNAPSHOT_NAME_SIZE];
	bool is_formatted;
};

struct written_source {
	char name[SNAPSHOT_NAME_SIZE];
	size_t buffer, core;
};

struct written_core {
	char *description; /* its .ini file from "type=" on; compared to find equal cores */
	uint8_t id;
};

/* The caller sets `directory`, and zeroes the rest. */
struct snapshot_metadata {
	struct staged_directory *directory;
	ARRAY(struct written_buffer) buffers;
	ARRAY(struct written_source) sources;
	ARRAY(struct written_core) cores;
	ARRAY(struct memory_dump) memories;
	size_t dump_count;
};

/* Names are made unique, and safe for an .ini file. */
int snapshot_metadata_add_buffer(struct snapshot_metadata *metadata, const char *name,
				 bool is_formatted);
/* Adds a source that writes to the latest buffer, with its core and code. */
int snapshot_metadata_add_source(struct snapshot_metadata *metadata,
				 const struct trace_source *source,
				 const struct address_map *images);
int snapshot_metadata_finish(struct snapshot_metadata *metadata);
void snapshot_metadata_free(struct snapshot_metadata *metadata);

/* Returns the error for a snapshot that would exceed a limit of snapshot_read(). */
int snapshot_metadata_past_limit(const struct snapshot_metadata *metadata, int limit,
				 const char *what);
