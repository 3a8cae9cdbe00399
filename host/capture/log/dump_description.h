/* A dump's description, pieced together from the lines of its two copies. */
#pragma once

#include "capture/buffer.h"
#include "capture/log/console.h"

#define DESCRIPTION_VERSION   1
#define DESCRIPTION_LINES_MAX 256

/* What every line says about itself. */
struct description_line {
	uint32_t version, dump;
	unsigned int index;
	bool closing; /* of the copy after the data */
	bool last;
	char text[CONSOLE_PAYLOAD_MAX + 1];
};

struct description {
	bool started;
	uint32_t dump;
	unsigned int line_count; /* 0 until the last line has been seen */
	char lines[DESCRIPTION_LINES_MAX][CONSOLE_PAYLOAD_MAX + 1]; /* empty where missing */
};

/* What the lines mean. `buffer` points into the rest. */
struct dump_info {
	struct capture_buffer buffer;
	struct trace_source source;
	struct traced_core core;
	char core_name[CONSOLE_PAYLOAD_MAX + 1];
	bool unflushed;
	char lacking[256]; /* the keys that matter and are not there, or "" */
};

/* False if the frame does not start as every version's lines do. */
bool description_line_parse(const struct wire_line *frame, struct description_line *line);

/* Whether a line can belong with those that are there. */
bool description_accepts(const struct description *description,
			 const struct description_line *line);
void description_add(struct description *description, const struct description_line *line);
bool description_is_complete(const struct description *description);
void description_clear(struct description *description);

/* The size that it gives the data, or BUFFER_SIZE_UNKNOWN. */
uint64_t description_size(const struct description *description);
/* The buffer has no source if a register that a decoder needs is lacking. */
void description_interpret(const struct description *description, struct dump_info *info);
