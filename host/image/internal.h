/* What the files of this directory share. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/util.h"
#include "image/demangle.h"
#include "image/image.h"
#include "image/names.h"
#include "image/scopes.h"

/* A code symbol as the file gives it, before aliases and labels are sorted out. */
struct raw_symbol {
	struct symbol symbol; /* without a size, `end` is the furthest that it could reach */
	bool sized, typed, weak;
	const struct overlay *overlay; /* NULL outside overlays */
	const char *object;            /* of a local symbol: the STT_FILE name before it */
};

/* Arm's $a, $t, $x or $d, which marks the start of code or data. */
struct mapping_symbol {
	uint64_t address;
	enum image_contents contents;
	const char *object;
};

struct elf_file {
	int fd;
	Elf *elf;
};

/* One range of a function that DWARF defines, whatever the linker then did with it. */
struct definition {
	Dwarf_Die die;
	Dwarf_CU *unit;   /* the one with the line table */
	const char *name; /* the symbol's, where one was found */
	uint64_t start, size;
	enum {
		DEFINITION_LINKED,
		DEFINITION_FOLDED,    /* another function's code, at `start`, serves for it */
		DEFINITION_DISCARDED, /* or in an overlay that is not chosen */
	} fate;
	bool has_symbol, in_assembly;
	size_t order; /* in the DWARF */
};

/* A run of rows in a line program, for one piece of code. */
struct line_sequence {
	Dwarf_Die unit;
	uint64_t start, end;
	struct source_line first; /* of its first row */
	size_t first_span, span_count;
};

struct scope_range {
	uint64_t start, end;
	struct scope *scope;
};

/* The names of a function that has a mangled name or a signature. */
struct label {
	const char *key;    /* a symbol without its suffix, or a scope's signature */
	const char *symbol; /* NULL if the signature is all that is known */
	bool has_body;
	struct function_names names;
};

struct image_internal {
	struct image image; /* the public part, in the same allocation */
	struct elf_file file, debug_file;
	Dwarf *dwarf;
	ARRAY(char *) names;              /* those that do not point into the ELF */
	ARRAY(struct raw_symbol) symbols; /* sorted by name after symbols_find_functions() */
	struct raw_symbol *by_address;    /* the same ones */
	ARRAY(struct mapping_symbol) mapping_symbols;
	struct source_path *paths;

	bool definitions_read, lines_read, scopes_read, has_inlined_code, labels_made;
	ARRAY(struct definition) definitions; /* by start */
	struct cxx_name *cxx_names;
	ARRAY(struct label) labels; /* by key */
	struct shared_code *shared_code;
	ARRAY(struct line_sequence) sequences; /* only while the lines are read */
	ARRAY(struct line_span) lines;
	ARRAY(struct statement) statements;
	ARRAY(struct scope *) scopes;
	ARRAY(struct scope_range) innermost; /* in address order, without overlaps */

	struct cfi *cfi;

	bool copies_listed;
	ARRAY(struct scope *) copies; /* the inlined scopes, by real function and declaration */
};

/* The file that has the DWARF. */
static inline Elf *debug_elf(const struct image *image)
{
	const struct image_internal *internal = image->internal;

	return internal->debug_file.elf ? internal->debug_file.elf : internal->file.elf;
}

struct image *image_new(const char *path);
/* Makes an allocated string live as long as the image. Returns it, or NULL if memory ran out. */
const char *image_keep(struct image *image, char *text);

/* Returns what is wrong with the file, or NULL. Close it either way. */
const char *elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
/* Never NULL. */
const char *section_name(Elf *elf, const GElf_Shdr *header);

/* Opens the debug file, if there is one, and the DWARF. */
int debug_info_open(struct image *image, const char *debug_path, struct diag *diag);

/* Returns 0 or ERR_MEMORY. */
int overlays_find(struct image *image, const struct elf_options *options);
const struct overlay *overlay_of(const struct image *image, Elf *elf, const GElf_Shdr *section);
bool in_overlay(const struct image *image, uint64_t address);

/* Of items sorted by the address in `field`, the last one at or below `address`; or NULL. */
#define FIND_BY_ADDRESS(items, count, field, address)                                       \
	({                                                                                  \
		size_t above_ = PARTITION_POINT(i_, count, (items)[i_].field <= (address)); \
		above_ ? &(items)[above_ - 1] : NULL;                                       \
	})

/* Derives image->functions from the raw symbols. Returns 0 or ERR_MEMORY. */
int symbols_find_functions(struct image *image);

/* The symbols whose names, but for a compiler's suffix, are `name`. Start with `*next` at 0. */
const struct raw_symbol *symbols_next_named(const struct image *image, const char *name,
					    size_t *next);
/* The symbols that start at an address, in order of preference, and their count. */
size_t symbols_at(const struct image *image, uint64_t address, const struct raw_symbol **first);
/* Whether an STT_FILE name and a unit's name agree, but for directories and extensions. */
bool object_is_unit(const char *object, Dwarf_Die *unit);

/* Does nothing the second time. */
void definitions_read(struct image *image);
/* The definitions that start at an address, and their count. */
size_t definitions_at(struct image *image, uint64_t address, struct definition **first);
/* The linkage name, where there is one; "??" if there is no name at all. */
const char *die_name(Dwarf_Die *die);
struct source_line die_declared(struct image *image, Dwarf_Die *die);

/* `prefix` is that of the DIE's parent, such as "hal::". Returns that of its children. */
const char *cxx_names_visit(struct image *image, Dwarf_Die *die, const char *prefix);
/* "hal::put<char>(char)" for a C++ function that has no linkage name, else NULL. */
const char *cxx_signature(struct image *image, Dwarf_Die *die);
void cxx_names_free(struct image *image);

void shared_code_free(struct image *image);
void cfi_free(struct image *image);

/* Leaves the spans of the code that is in the image, in address order and without overlaps. */
void sequences_resolve(struct image *image);

/* The full path of a unit's file. Equal paths are one string. NULL if unknown. */
const char *source_path(struct image *image, Dwarf_Die *unit, uint64_t file_index);
void source_paths_free(struct image *image);
