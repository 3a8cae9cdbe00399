/* Where images lie at run time. */
#pragma once

#include "base/util.h"
#include "image/image.h"

struct mapping {
	struct image *image; /* not owned */
	uint64_t offset;     /* the load offset; sums wrap at the image's pointer size */
	bool offset_given;   /* by the user, so what a capture says does not replace it */
};

/* All zero is an empty map. Where images overlap, the one added first wins. */
struct address_map {
	ARRAY(struct mapping) mappings;
};

/* Returns 0 or ERR_MEMORY. */
int address_map_add(struct address_map *map, struct mapping mapping);
void address_map_free(struct address_map *map);

uint64_t mapping_link_address(const struct mapping *mapping, uint64_t address);
uint64_t mapping_run_time_address(const struct mapping *mapping, uint64_t link_address);

/* The mapping whose image has code at a run-time address, and the link-time address; or NULL. */
const struct mapping *address_map_find(const struct address_map *map, uint64_t address,
				       uint64_t *link_address);

struct address_span {
	uint64_t start, end; /* `end` is exclusive */
};

/* Run-time addresses around one, which all have the same mapping and function, or lack of them. */
struct address_span address_map_span(const struct address_map *map, uint64_t address);

/* Like image_code(), for a run-time address. */
const uint8_t *address_map_code(const struct address_map *map, uint64_t address, size_t *available);

/*
 * Picks the image that a capture's build ID, or the start of it, names. If none has it, that is
 * the first image with no build ID. Failing that it is ERR_FORMAT, with a message that starts
 * with `place` and says that the ELF is wrong. The map must not be empty.
 */
int address_map_pick(const struct address_map *map, const struct build_id *id, const char *place,
		     struct diag *diag, const struct mapping **mapping);

/* Whether `start`, which is not empty, is the whole ID or its first bytes. */
bool build_id_matches(const struct build_id *whole, const struct build_id *start);
/* Writes lower-case hex and returns `text`. */
char *build_id_format(const struct build_id *id, char text[2 * BUILD_ID_MAX + 1]);
/* Reads hex up to the first other character. False if that is not a whole number of bytes. */
bool build_id_parse(const char *text, struct build_id *id);
