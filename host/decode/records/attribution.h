/*
 * Who really made a call. The compiler gives the hook a return address, and inlining makes that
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
int attribute_call(struct catalog *catalog, struct place return_place, struct call *call);

#define INLINED_SEEN_MAX 32

/* What has been entered since the last real call from one site. Starts zeroed. */
struct site_history {
	const struct scope *real;                   /* the function that was really called */
	bool direct;                                /* the call instruction names that function */
	const struct scope *seen[INLINED_SEEN_MAX]; /* inlined copies in it, in order */
	size_t seen_count;
};

void site_history_start(struct site_history *history, struct place return_place);

/*
 * For runtimes that log an inlined function with its host's return address. Returns the inlined
 * copy of `callee` that this record stands for, or NULL if it is a real call. Sets `*guessed`
 * if a copy in another function would fit as well.
 */
const struct scope *site_history_next(struct site_history *history, const struct scope *callee,
				      bool *guessed);

/* Fills in the caller, its line and the rest for the entry of an inlined copy. */
int attribute_inlined(struct catalog *catalog, struct program *program, const struct scope *copy,
		      struct call *call);
