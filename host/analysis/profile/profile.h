/* Totals for each function and each call. */
#pragma once

#include "model/stacks.h"

struct function_cost {
	bool seen;    /* it ran, or it made a call */
	bool crashed; /* a fault happened in it */
	bool inlined; /* instruction trace ran through an inlined copy, so `calls` is an estimate */
	bool has_short_calls; /* which a threshold hid, and which `whole` lacks */
	uint64_t calls;
	uint64_t self, total;   /* `total` counts the time of recursive calls once */
	struct durations whole; /* of the calls that were seen from entry to return */
};

struct call_cost {
	uint64_t count;
	uint64_t self, total; /* the callee's, in these calls */
	bool open_at_crash;
};

struct sample_count {
	struct pc_sample at;
	uint64_t count;
};

/* All zero is an empty profile. */
struct profile {
	/* By ID. After profile_finish() they are as long as the catalog's arrays. */
	ARRAY(struct function_cost) functions;
	ARRAY(struct call_cost) calls;
	ARRAY(struct identified_cost) identified; /* costs to move from "(unknown)" to a function */
	ARRAY(struct short_calls) short_calls;    /* by function ID */
	ARRAY(struct sample_count) histogram; /* by program and address, after profile_finish() */
	size_t histogram_merged;              /* its size when it was last merged */

	/* Set by profile_finish(). */
	const struct catalog *catalog;
	enum cost_unit unit;
	uint64_t all_calls, all_cost;
};

/* The self cost so far of a stack frame that has not been left. */
uint64_t open_frame_self(const struct stack_frame *frame);

/* The sink that fills a profile. */
struct event_sink profile_sink(struct profile *profile);
/* The same for a view that shows no arcs, and so can add the calls that a threshold hid. */
struct event_sink profile_flat_sink(struct profile *profile);
/* Call it after the last capture. Returns 0 or ERR_MEMORY. */
int profile_finish(struct profile *profile, const struct events *events);
void profile_free(struct profile *profile);
