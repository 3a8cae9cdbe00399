/* Count mode: the C lines. */
#pragma once

#include "decode/records/bits.h"
#include "decode/records/resolver.h"
#include "decode/records/sequence.h"

/* Starts zeroed, but for the first two members. */
struct counts {
	struct events *events;
	struct resolver *resolver;

	struct sequence sequence;
	uint32_t missed;
};

/* Returns 1, having used none of it, if the line is malformed. */
int counts_feed(struct counts *counts, const struct console_item *item, struct bits *bits);
int counts_finish(struct counts *counts);
