/*
 * Finds the function tracer's rings in a raw memory dump or an ELF core file, and gives their
 * content as the items that the firmware would have sent. docs/formats/blocks.md has the layout.
 */
#pragma once

#include "capture/log/console.h"

#define DUMPED_RINGS_MAX 256

/* One core's state, all of which is inside the dump. */
struct dumped_ring {
	const uint8_t *state;
	bool big_endian;
	uint32_t words[FWTRACE_WIRE_RING_WORDS];
};

struct dumped_rings {
	struct dumped_ring rings[DUMPED_RINGS_MAX];
	size_t count;
	bool has_cut_ring; /* a ring's description was found, but not all that it describes */
};

/* Zero `found` first. */
void memory_dump_find_rings(const uint8_t *bytes, size_t size, struct dumped_rings *found);

/* Returns 1 if the input is a regular file that holds a ring, else 0. It consumes nothing. */
int memory_dump_has_ring(const struct input *input);
int memory_dump_read(const struct input *input, console_item_fn *emit, void *ctx);
