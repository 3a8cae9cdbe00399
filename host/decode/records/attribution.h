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

/*
 * A return address at a function's first byte follows a call that ends the function before, or was
 * put there, as a kernel does for a new task.
 */
enum return_place {
	RETURN_AFTER_CALL,
	RETURN_TO_ENTRY, /* no call comes before it */
	RETURN_IN_DOUBT, /* a call of another function does */
	RETURN_UNREAD,   /* the code cannot be read */
};

/* `callee` is the function that has this return address, or NULL if that is not known. */
enum return_place return_place_of(struct program_address returns_to, const struct function *callee);

/* Fills in the caller and `from`, for a return address that is not known to follow a call. */
int attribute_without_call(struct catalog *catalog, struct program_address returns_to,
			   enum return_place place, struct call *call);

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
