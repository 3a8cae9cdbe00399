/* What the files of this directory share. */
#pragma once

#include <elfutils/libdw.h>

#include "base/util.h"
#include "image/image.h"
#include "image/scopes.h"

/* A code symbol as the file gives it, before aliases and labels are sorted out. */
struct raw_symbol {
	struct symbol symbol; /* without a size, `end` is the furthest that it could reach */
	bool sized, typed, weak;
};

/* Arm's $a, $t, $x or $d, which marks the start of code or data. */
struct mapping_symbol {
	uint64_t address;
	enum image_contents contents;
};

struct scope_range {
	uint64_t start, end;
	struct scope *scope;
};

struct image_internal {
	struct image image; /* the public part, in the same allocation */
	int fd;
	Elf *elf;
	Dwarf *dwarf;
	ARRAY(char *) names;              /* those that do not point into the ELF */
	ARRAY(struct raw_symbol) symbols; /* sorted by name after symbols_find_functions() */
	ARRAY(struct mapping_symbol) mapping_symbols;
	struct source_path *paths;

	bool lines_read, scopes_read;
	ARRAY(struct line_span) lines;
	ARRAY(struct scope *) scopes;
	ARRAY(struct scope_range) innermost; /* in address order, without overlaps */
};

struct image *image_new(const char *path);

/* Of items sorted by the address in `field`, the last one at or below `address`; or NULL. */
#define FIND_BY_ADDRESS(items, count, field, address)                                       \
	({                                                                                  \
		size_t above_ = PARTITION_POINT(i_, count, (items)[i_].field <= (address)); \
		above_ ? &(items)[above_ - 1] : NULL;                                       \
	})

/* Derives image->functions from the raw symbols. Returns 0 or ERR_MEMORY. */
int symbols_find_functions(struct image *image);

/* The full path of a unit's file. Equal paths are one string. NULL if unknown. */
const char *source_path(struct image *image, Dwarf_Die *unit, uint64_t file_index);
void source_paths_free(struct image *image);
