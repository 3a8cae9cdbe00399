/* A read-only archive of checksummed, run-length encoded files in flash. */
#ifndef DEMO_ARCHIVE_H
#define DEMO_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool archive_verify(void);
void archive_list(void);

/* The unpacked file, for the caller to free; NULL if it is missing or memory is short. */
uint8_t *archive_load(const char *name, size_t *size);

#endif
