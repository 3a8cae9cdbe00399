/* The tree of real and inlined functions that DWARF describes. */
#pragma once

#include "image/image.h"

/* A real function, or one inlined copy of a function. It lives as long as the image. */
struct scope {
	const char *name;      /* the linkage name, where there is one */
	const char *signature; /* in C++, where there is none: "hal::put<char>(char)". Else NULL */
	struct source_line declared;
	struct source_line called_at; /* in the parent */
	uint64_t address;             /* where its code is entered */
	/* The function's own out-of-line copy, in preference to a clone. NULL if it has none. */
	const struct symbol *body;
	struct scope *parent; /* NULL for a real function */
	struct scope *first_child, *next_sibling;
	void *origin; /* the same in all copies and clones from one translation unit */
	unsigned int depth, index;
	bool external;

	/* Of an inlined copy, for inlined_entries.c. */
	unsigned int declared_column;
	uint64_t entry_pc; /* DW_AT_entry_pc, which may be outside its ranges; 0 if it has none */
	bool has_rejoined_part;
};

/* The innermost scope at an address, or NULL. */
const struct scope *image_scope_at(struct image *image, uint64_t address);
/* The outermost. */
const struct scope *image_real_scope_at(struct image *image, uint64_t address);

bool image_has_inlined_code(struct image *image);

/* How much of a symbol's name is left without a compiler's suffix, such as .constprop.0. */
size_t symbol_stem_size(const char *name);

/* The function that a clone or a .cold part was made from, or else the symbol itself. */
const struct symbol *image_original_of(struct image *image, const struct symbol *symbol);

bool image_built_by_clang(const struct image *image, const struct scope *scope);
