/*
 * One program: its code, functions and source lines. Addresses here are link-time addresses
 * with no Thumb bit; address_map.h converts run-time addresses to them.
 * Lookups fill caches, so only image_code() may be called from several threads.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"
#include "base/input.h"

#define BUILD_ID_MAX 64

struct build_id {
	uint8_t bytes[BUILD_ID_MAX];
	size_t size; /* 0 if there is none */
};

/* Bytes that are loaded. */
struct image_segment {
	uint64_t address, size;
	uint64_t file_offset;
	const uint8_t *bytes;
	bool executable;
};

struct symbol {
	const char *name; /* as the linker knows it */
	uint64_t start, end;
	bool thumb, local;
};

/* One of several code sections that are linked for the same addresses. */
struct overlay {
	const char *section;
	uint64_t start, end;
	enum {
		OVERLAY_UNDECIDED, /* its functions have names, but no code and no lines */
		OVERLAY_CHOSEN,
		OVERLAY_HIDDEN, /* by a chosen one */
	} state;
};

struct image {
	char *path;
	struct build_id build_id;
	unsigned int machine; /* EM_ARM and so on; EM_NONE for a symbol table */
	unsigned int pointer_size;
	bool big_endian;
	bool has_lines, stripped;
	/* Why debug information that the file has, or refers to, was not read. Empty if it was. */
	char debug_problem[DIAG_MESSAGE_SIZE];
	struct overlay *overlays;
	size_t overlay_count;
	/* Both in address order, without overlaps. A symbol table has no segments. */
	struct image_segment *segments;
	size_t segment_count;
	struct symbol *functions;
	size_t function_count;

	struct image_internal *internal;
};

/* A stripped ELF opens, with no functions: its code is enough to decode a trace. */
int image_open_elf(const char *path, struct diag *diag, struct image **image);

struct elf_options {
	const char *debug_path;      /* holds the symbols and DWARF; NULL: follow .gnu_debuglink */
	const char *const *overlays; /* the sections that were loaded */
	size_t overlay_count;
};

int image_open_elf_with(const char *path, const struct elf_options *options, struct diag *diag,
			struct image **image);
/* Whether `debug` has the symbols or the DWARF that were stripped from `image`. */
bool image_is_completed_by(const struct image *image, const struct image *debug);
/* ".text" if there is such a section, else the name of the highest that holds code, or NULL. */
const char *image_text_section(const struct image *image);

/* Reads the output of nm, with or without sizes, or a System.map. */
int image_read_symbols(struct input *input, struct image **image);
void image_close(struct image *image);

/* The bytes at an address and how many follow it in one piece, or NULL. */
const uint8_t *image_code(const struct image *image, uint64_t address, size_t *available);
const struct image_segment *image_segment_at(const struct image *image, uint64_t address);
/* The address of the first loadable segment; 0 if there is none. */
uint64_t image_first_load_address(const struct image *image);
/* Whether an address is in a function or an executable segment. */
bool image_has_code_at(const struct image *image, uint64_t address);
/* The function that holds an address, or NULL. */
const struct symbol *image_function_at(const struct image *image, uint64_t address);
/* The address of any code symbol, aliases included. */
bool image_find_symbol(const struct image *image, const char *name, uint64_t *address);
/* The same for any symbol of an ELF, such as a variable. It searches the whole table. */
bool image_find_data(const struct image *image, const char *name, uint64_t *address);
bool image_find_sized_data(const struct image *image, const char *name, uint64_t *address,
			   uint64_t *size);

struct variable {
	const char *name;
	uint64_t offset; /* of the address, in it */
};

/*
 * Counts the writable variables that hold an address, of which only the low bits in `mask` are
 * known, and describes the last. It searches the whole table.
 */
size_t image_find_variables(const struct image *image, uint64_t address, uint64_t mask,
			    struct variable *found);

enum image_contents {
	CONTENTS_UNKNOWN,
	CONTENTS_A32,
	CONTENTS_T32,
	CONTENTS_A64,
	CONTENTS_DATA,
};

/* What Arm's mapping symbols say is at an address, and where that range ends. */
enum image_contents image_contents_at(const struct image *image, uint64_t address, uint64_t *end);

/* Strings live as long as the image. */
struct source_line {
	const char *file; /* a full path, with forward slashes; NULL if unknown */
	unsigned int line, discriminator;
};

/* The most functions, real and inlined, that one instruction can belong to. */
#define SOURCE_FRAMES_MAX 64

struct source_line image_line_at(struct image *image, uint64_t address);

/* The code from `start` up to `end` comes from one line. */
struct line_span {
	uint64_t start, end;
	struct source_line source;
	bool is_statement;
	uint32_t first_statement, statement_count; /* use image_statements_at() */
};

/* The whole line table in address order, without code that the linker discarded. */
size_t image_line_spans(struct image *image, const struct line_span **spans);

/* Whether the line table says that a statement begins at an address. */
bool image_starts_statement(struct image *image, uint64_t address);

/* A row of the line table that is marked is_stmt. */
struct statement {
	uint64_t address;
	const char *file;
	unsigned int line, column;
};

/*
 * The statements that begin at an address, in order, and their number. In optimised code there may
 * be several (DWARF's location views): all but the last have no instruction of their own there.
 */
size_t image_statements_at(struct image *image, uint64_t address,
			   const struct statement **statements);
