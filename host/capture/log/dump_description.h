/* A dump's description, pieced together from the lines of its two copies. */
#pragma once

#include "capture/buffer.h"
#include "capture/log/console.h"

#define DESCRIPTION_LINES_MAX 256

/* One E line. */
struct description_line {
	uint32_t version, dump;
	unsigned int index;
	bool closing; /* belongs to the copy after the data */
	bool last;    /* ends its copy */
	char text[CONSOLE_PAYLOAD_MAX + 1];
};

struct description {
	bool started;
	uint32_t version, dump;
	unsigned int line_count; /* 0 until the last line has been seen */
	char lines[DESCRIPTION_LINES_MAX][CONSOLE_PAYLOAD_MAX + 1]; /* empty where missing */
};

/* A description, parsed. `buffer` points to the other members. */
struct dump_info {
	struct capture_buffer buffer;
	struct trace_source source;
	struct traced_core core;
	char model_name[CONSOLE_PAYLOAD_MAX + 1];
	bool unflushed;
	char missing_keys[256]; /* a list of the required keys that are absent, or "" */
};

static inline bool dump_version_is_known(uint32_t version)
{
	return version && version <= FWTRACE_WIRE_DUMP_VERSION;
}

/* False if the line lacks its version or, in a version that we know, its dump number. */
bool description_line_parse(const struct wire_line *wire, struct description_line *line);

/* Whether a line is of the same dump, and agrees with the lines so far. */
bool description_accepts(const struct description *description,
			 const struct description_line *line);
void description_add(struct description *description, const struct description_line *line);
bool description_is_complete(const struct description *description);
void description_clear(struct description *description);

/* The size that it gives the data, or BUFFER_SIZE_UNKNOWN. */
uint64_t description_size(const struct description *description);
/* The buffer has no source if a register that a decoder needs is missing. */
void description_interpret(const struct description *description, struct dump_info *info);
