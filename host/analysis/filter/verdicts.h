/* Which calls a selection keeps, by their functions, their callers and their depth. */
#pragma once

#include "analysis/filter/selection.h"

/* What the patterns say of a function, and in frame->view of an original frame. */
#define CHOSEN    1u /* it, or a caller, is one of --function's */
#define HIDDEN    2u /* it, or a caller, is one of --hide's */
#define IN_SOURCE 4u
#define JUDGED    8u
#define KEPT      16u
#define LEVEL     32u /* the bits from here up count the kept frames down to this one */

struct verdicts {
	struct selection *selection;
	bool has_patterns[PATTERN_KINDS];
	ARRAY(uint8_t) known; /* by function ID */
};

void verdicts_init(struct verdicts *verdicts, struct selection *selection);
void verdicts_free(struct verdicts *verdicts);

/* A function's own bits, or ERR_MEMORY. */
int verdict_on(struct verdicts *verdicts, const struct function *function);
/* What a track's outermost frame inherits. */
uint32_t verdict_at_root(struct verdicts *verdicts, const struct track *track);

/* The bits of a frame, from its parent's and its function's. */
static inline uint32_t verdict_below(const struct verdicts *verdicts, uint32_t parent,
				     unsigned int verdict, bool takes_a_level)
{
	uint32_t state = (parent & ~(uint32_t)KEPT) | (verdict & (CHOSEN | HIDDEN));
	uint64_t depth = verdicts->selection->depth;

	if ((state & (CHOSEN | HIDDEN)) != CHOSEN || !(verdict & IN_SOURCE) ||
	    (depth && state / LEVEL >= depth))
		return state;
	return (state | KEPT) + (takes_a_level ? LEVEL : 0);
}
