/* Reads what fwtrace_swo.c says about itself. docs/formats/swo.md gives the format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fwtrace_wire.h"

/* All zero at first. */
struct announcement_reader {
	uint32_t words[FWTRACE_WIRE_SWO_WORDS];
	uint32_t count, sum;
};

/* Takes any stimulus write. True if it ends an announcement, which `words` then holds. */
bool announcement_feed(struct announcement_reader *reader, unsigned int port, size_t size,
		       uint32_t word);
