/*
 * The programs, functions and calls that captures mention. Each exists once, lives as long as
 * the catalog and has a dense ID, so that views can count in arrays.
 */
#pragma once

#include "base/util.h"
#include "image/names.h"
#include "image/scopes.h"

/* Without limits, damaged input could fill memory with new entries. */
#define CATALOG_PROGRAMS_MAX  256
#define CATALOG_FUNCTIONS_MAX 500000
#define CATALOG_CALLS_MAX     500000

/* One build of one boot stage. Addresses in it are link-time ones, as far as those are known. */
struct program {
	uint32_t id;
	struct image *image; /* NULL if the user gave none for it */
	struct build_id build_id;
	unsigned int pointer_size; /* 0 until known */
	bool big_endian;
	char *name;          /* as a stage: after its image, else its build ID, else its number */
	bool is_stage;       /* a notice said that it runs; a library is not one */
	bool was_relocated;  /* the log shows it at more than one address, or a loader moved it */
	uint64_t first_hook; /* where its first notice had the entry hook */
	/* With neither image nor build ID, this tells stages apart. It is made from a notice. */
	uint64_t fingerprint;
};

/* Clones, inlined copies and the copies of a header's static function are all one function. */
struct function {
	uint32_t id;
	const char *name;         /* the label to show; the address if nothing names it */
	const char *linkage_name; /* or, failing that, a scope's signature */
	struct function_names names;
	const struct shared_functions
		*shared; /* NULL unless its code is that of several functions */
	struct program *program;
	const struct symbol *symbol; /* NULL if it is unknown, or was only ever inlined */
	uint64_t address;
	struct source_line declared;
};

/* Whether `matches` accepts any name of the function, or of one that shares its code. */
bool function_has_name(const struct function *function, const char *pattern,
		       bool (*matches)(const char *pattern, const char *name));

/* One place that calls one function. */
struct call {
	uint32_t id;
	struct function *caller, *callee;
	uint64_t site; /* inside the call instruction; 0 if unknown */
	struct source_line at;
	/*
	 * For tools that know only symbols: an address in the out-of-line copy of the caller, and
	 * the entry of the callee with its Thumb bit.
	 */
	uint64_t from, to;
};

/* It is empty when all but `diag` is zero. */
struct catalog {
	struct diag *diag;
	const struct address_map *images; /* all that the user gave, or NULL */
	size_t stage_count;
	bool has_stages; /* one capture had more than one, so views show them */
	ARRAY(struct program *) programs;
	ARRAY(struct function *) functions;
	ARRAY(struct call *) calls;

	struct catalog_entry *function_index, *call_index;
};

void catalog_free(struct catalog *catalog);

/* Finds or adds a program by its image or, if that is NULL, by its build ID, which may be NULL. */
int catalog_program(struct catalog *catalog, struct image *image, const struct build_id *id,
		    struct program **program);

/* The same for a program that a notice says is running. */
int catalog_stage(struct catalog *catalog, struct image *image, const struct build_id *id,
		  uint64_t fingerprint, struct program **program);

/* The name of a function's stage, or NULL where views show no stages. */
static inline const char *catalog_stage_name(const struct catalog *catalog,
					     const struct function *function)
{
	return catalog->has_stages ? function->program->name : NULL;
}

/* The out-of-line function at an address. With no symbol there, it is named after the address. */
int catalog_function_at(struct catalog *catalog, struct program *program, uint64_t address,
			struct function **function);
/* A clone as a function of its own, under its whole name. */
int catalog_clone(struct catalog *catalog, struct program *program, const struct symbol *symbol,
		  struct function **function);
int catalog_function_named_after(struct catalog *catalog, struct program *program, uint64_t address,
				 struct function **function);
/* The function that a DWARF scope is an instance of, inlined or not. */
int catalog_function_of(struct catalog *catalog, struct program *program, const struct scope *scope,
			struct function **function);
/* By name. It need not have any code, such as the root of interrupts. */
int catalog_function_named(struct catalog *catalog, struct program *program, const char *name,
			   struct function **function);

/*
 * Finds or adds a call. Only caller and callee must be set: `from` and `to`
 * default to their entries.
 */
int catalog_call(struct catalog *catalog, const struct call *wanted, const struct call **call);
