/*
 * Finds the caller of a record. The compiler gives the hook a return address, which inlining makes
 * misleading in two ways; docs/internals/attribution.md explains both.
 */
#pragma once

#include "decode/records/stages.h"

/* An address inside the call: no instruction is under two bytes, and bit 0 may be Thumb's. */
static inline uint64_t call_site_of(uint64_t return_address)
{
	return (return_address & ~(uint64_t)1) - 1;
}

/* Fills in the caller, its line and `from`, for a call whose callee and site are set. */
int attribute_call(struct catalog *catalog, struct program_address returns_to, struct call *call);

#define INLINED_SEEN_MAX 32

/* Tracks which inlined copies have been entered since the last real call from one call site. */
struct inline_tracker {
	const struct scope *real;                   /* the function that the call went to */
	bool direct;                                /* the call instruction names that function */
	const struct scope *seen[INLINED_SEEN_MAX]; /* the copies entered in it, in order */
	size_t seen_count;
};

void inline_tracker_init(struct inline_tracker *tracker, struct program_address returns_to);

/*
 * For runtimes that log an inlined function with the return address of the function around it.
 * Returns the inlined copy of `callee` that this record stands for, or NULL if it is a real call.
 * Sets `*guessed` if the record could also stand for another call.
 */
const struct scope *inline_tracker_next(struct inline_tracker *tracker, const struct scope *callee,
					bool *guessed);

/* Fills in the caller, its line, `site` and `from`, for the entry of an inlined copy. */
int attribute_inlined(struct catalog *catalog, struct program *program, const struct scope *copy,
		      struct call *call);
