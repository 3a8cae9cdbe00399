/*
 * Counts executed ranges and the branches that lead to them. Nothing is looked up in the image
 * while a capture is read, and memory grows with the code that ran, not with the capture's length.
 */
#pragma once

#include "base/hash.h"
#include "model/events.h"

/* Damaged trace could otherwise add entries without end. */
#define RANGE_TOTALS_MAX 1000000

/* A link-time address; or, with no image, a run-time one. */
struct code_address {
	struct image *image;
	uint64_t address;
};

struct range_key {
	struct code_address start;
	struct code_address branch; /* the taken branch that led here, if `branched` */
	uint32_t size;
	uint16_t count;
	uint8_t isa;
	bool branched;
};

/* The totals of one range, when it is reached from one branch or from none. */
struct range_total {
	uint64_t runs;
	uint64_t taken; /* how often its last instruction passed its condition */
	uint64_t cycles;
	struct range_key key;
	uint8_t last; /* the INSN_* flags of its last instruction */
	UT_hash_handle hh;
};

/* The caller sets `diag`, and zeroes the rest. */
struct range_counts {
	struct diag *diag;
	struct range_total *entries;
	uint64_t windows; /* time windows: parts of the trace with no gap or pause in them */

	struct range_slot *cache;
	ARRAY(struct range_core) cores;
};

int range_counts_add(struct range_counts *counts, const struct execution *execution);
/* Flushes the cache into `entries`. Call it before reading them. */
void range_counts_finish(struct range_counts *counts);
void range_counts_free(struct range_counts *counts);
