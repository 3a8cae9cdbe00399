/* Writes everything in a snapshot but the trace itself: the .ini files and the memory dumps. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/diag.h"
#include "capture/snapshot/snapshot.h"

/* A directory of result files that appears, or replaces older files, only once it is complete. */
struct staged_directory {
	const char *path;
	char *staging;
	bool existed;
	struct diag *diag;
};

int staged_directory_open(struct staged_directory *directory, const char *path, struct diag *diag);

/* `name` is a plain file name. Close the file with staged_directory_finish_file(). */
int staged_directory_create(struct staged_directory *directory, const char *name, FILE **file);
int staged_directory_finish_file(struct staged_directory *directory, FILE **file);
/* False if there is no such file. */
bool staged_directory_remove(struct staged_directory *directory, const char *name);
/* Records that a write has failed, with errno as the cause. */
int staged_directory_fail(const struct staged_directory *directory);

/*
 * Moves the files into place if `status` is not an error, and else discards them. `index` is the
 * file that goes last; files are replaced only in a directory that has one of that name.
 * Returns `status`, or its own error.
 */
int staged_directory_close(struct staged_directory *directory, const char *index, int status);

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
