/*
 * Counts executed ranges and the branches that lead to them. Nothing is looked up in the image
 * while a capture streams by, and memory follows the code that ran, not how long it ran.
 */
#pragma once

#include "base/hash.h"
#include "model/events.h"

/* Damaged trace could otherwise make new ones without end. */
#define TALLY_ENTRIES_MAX 1000000

/* A link-time address; or, with no image, a run-time one. */
struct code_address {
	struct image *image;
	uint64_t address;
};

struct tally_key {
	struct code_address start;
	struct code_address branch; /* the taken branch that led here, if `branched` */
	uint32_t size;
	uint16_t count;
	uint8_t isa;
	bool branched;
};

/* One range, reached in one way. */
struct tally_entry {
	uint64_t runs;
	uint64_t taken; /* how often its last instruction passed its condition */
	uint64_t cycles;
	struct tally_key key;
	uint8_t last; /* as in struct instruction_range */
	UT_hash_handle hh;
};

/* Starts zeroed, but for `diag`. */
struct tally {
	struct diag *diag;
	struct tally_entry *entries;
	uint64_t windows; /* stretches of trace with no gap or pause in them */

	struct tally_slot *recent;
	ARRAY(struct tally_core) cores;
};

int tally_add(struct tally *tally, const struct execution *execution);
/* Call it before reading the entries. */
void tally_finish(struct tally *tally);
void tally_free(struct tally *tally);
