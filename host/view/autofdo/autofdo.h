/* AutoFDO profiles: counts by line within each function, nested as it was inlined. */
#pragma once

#include <stdio.h>

#include "analysis/profile/lines/code_profile.h"

enum compiler {
	COMPILER_GCC,
	COMPILER_CLANG,
};

struct sample_name {
	uint32_t index; /* from 1, in the order of first use */
	UT_hash_handle hh;
	char text[];
};

enum sample_kind {
	SAMPLE_LINE,     /* its children are targets */
	SAMPLE_FUNCTION, /* its children are lines, then the functions that were inlined in it */
	SAMPLE_TARGET,   /* a function that a line called */
};

struct sample_key {
	struct sample *parent;
	const struct sample_name *name; /* NULL for a line */
	uint32_t kind;
	/* For a line or an inlined call. `offset` is in lines from the parent's declaration. */
	uint16_t offset, discriminator;
};

struct sample {
	struct sample_key key;
	uint64_t count; /* of a function that was not inlined: how often it was entered */
	uint64_t total; /* of a function: the counts of all the lines in it */
	ARRAY(struct sample *) children; /* by kind, offset and discriminator */

	/* Of a line: the clone that last added to `count`, and how much. */
	const struct scope *copy;
	uint64_t copy_count;
	bool copy_has_statement;
	uint64_t part_entries; /* of a function: entries to its ".part" clones */
	UT_hash_handle hh;
};

struct samples {
	struct sample root; /* its children are the real functions, hottest first */
	struct sample_name *names;
	struct sample *index;
	/* Executed instructions in the profile, and how many of them another compiler built. */
	uint64_t instructions, foreign_instructions;
};

/* Free the samples even after an error. */
int samples_build(struct samples *samples, const struct code_profile *code, enum compiler compiler);
void samples_free(struct samples *samples);

/* How many of a function's children are lines. */
size_t sample_line_count(const struct sample *function);

/* docs/formats/autofdo.md describes these three formats. This one is for gcc -fauto-profile. */
int autofdo_write_gcc(FILE *file, const struct samples *samples, unsigned int version);
/* For clang -fprofile-sample-use. */
void autofdo_write_llvm(FILE *file, const struct samples *samples);
/* Ranges and branches, for create_gcov --profiler=text. It needs no DWARF. */
int autofdo_write_ranges(FILE *file, const struct code_profile *code);
