/*
 * Finds the function tracer's rings in a raw memory dump or an ELF core file, and gives their
 * content as the items that the firmware would have sent. docs/formats/blocks.md has the layout.
 */
#pragma once

#include "capture/log/console.h"

/* Returns 1 if the input is a regular file that holds a ring, else 0. It consumes nothing. */
int memory_dump_has_ring(const struct input *input);
int memory_dump_read(const struct input *input, console_item_fn *emit, void *ctx);
