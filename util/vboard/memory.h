/* A board's RAM and flash. They outlive a warm reset. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"

#define MEMORY_REGIONS_MAX 8

struct memory_range {
	uint64_t base, size;
	bool flash; /* the core cannot write it */
};

struct memory {
	struct memory_region {
		struct memory_range range;
		uint8_t *bytes;
	} regions[MEMORY_REGIONS_MAX];
	unsigned int count;
};

int memory_add(struct memory *memory, const struct memory_range *range, struct diag *diag);
void memory_free(struct memory *memory);

/* The bytes at a board address, or NULL unless one region holds all of them. */
uint8_t *memory_at(const struct memory *memory, uint64_t address, uint64_t size);

/* Puts an ELF file's segments at their load addresses, as flashing would. */
int memory_load_elf(struct memory *memory, const char *path, unsigned int machine, uint64_t *entry,
		    struct diag *diag);
