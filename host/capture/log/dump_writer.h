/* Writes a CoreSight dump as the firmware prints it, uncompressed: docs/formats/dump.md. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/*
 * `description` is words with one space between them, without v, dump and end. If it states a
 * greater size than `size`, a reader reports the rest as lost.
 */
void dump_write(FILE *file, uint32_t number, const char *description, const uint8_t *bytes,
		size_t size);
