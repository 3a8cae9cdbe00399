/* Decides which calls a selection keeps, from their functions, their callers and their depth. */
#pragma once

#include "analysis/filter/selection.h"

/* Bits for a function or a stack frame. With no --function, or no --source, all match it. */
#define MATCH_FUNCTION   1u  /* it, or a caller, matches --function */
#define MATCH_HIDE       2u  /* it, or a caller, matches --hide */
#define MATCH_SOURCE     4u  /* it matches --source */
#define MATCH_CACHED     8u  /* tells a function's cached match from an empty slot */
#define MATCH_KEPT       16u /* the frame goes to the view */
#define MATCH_DEPTH_UNIT 32u /* the bits from here up count the kept frames down to this one */

struct matcher {
	struct selection *selection;
	bool has_patterns[PATTERN_KINDS];
	ARRAY(uint8_t) known; /* by function ID */
	const struct program *last_stage;
	bool last_stage_matches;
};

void matcher_init(struct matcher *matcher, struct selection *selection);
void matcher_free(struct matcher *matcher);

/* A function's own bits, or ERR_MEMORY. */
int match_function(struct matcher *matcher, const struct function *function);
bool match_stage(struct matcher *matcher, const struct program *stage);
/* What a track's outermost frame inherits. */
uint32_t match_track(struct matcher *matcher, const struct track *track);

/* The bits of a frame, from its parent's and its function's. */
static inline uint32_t match_frame(const struct matcher *matcher, uint32_t parent,
				   unsigned int match, bool takes_a_level)
{
	uint32_t state = (parent & ~(uint32_t)MATCH_KEPT) | (match & (MATCH_FUNCTION | MATCH_HIDE));
	uint64_t depth = matcher->selection->depth;

	if ((state & (MATCH_FUNCTION | MATCH_HIDE)) != MATCH_FUNCTION || !(match & MATCH_SOURCE) ||
	    (depth && state / MATCH_DEPTH_UNIT >= depth))
		return state;
	return (state | MATCH_KEPT) + (takes_a_level ? MATCH_DEPTH_UNIT : 0);
}
