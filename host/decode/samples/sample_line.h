/* Parses one S line into its header and items: docs/formats/samples.md. */
#pragma once

#include "capture/log/console.h"
#include "fwtrace_sample_wire.h"

struct sample_item {
	enum fwtrace_wire_sample_item kind;
	uint64_t a, value;
};

struct sample_line {
	unsigned int flags; /* FWTRACE_WIRE_SAMPLES_ */
	unsigned int core;
	uint32_t samples; /* taken before the line's first, dropped ones included */
	uint32_t task;
	size_t count;
	struct sample_item items[CONSOLE_PAYLOAD_MAX / 2];
};

static inline bool is_sample_line(const struct console_item *item)
{
	return (item->kind == CONSOLE_WIRE_LINE || item->kind == CONSOLE_BAD_WIRE_LINE) &&
	       item->wire_line.stream == FWTRACE_WIRE_STREAM_SAMPLES;
}

/* False if it is malformed. With FWTRACE_WIRE_SAMPLES_NEWER, only the flags are read. */
bool sample_line_parse(const struct wire_line *wire, struct sample_line *line);
