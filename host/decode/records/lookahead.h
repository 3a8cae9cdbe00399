/*
 * Holds a log's items back while it is not known which image a stage runs. A second decoder, which
 * has no images, finds their callees for stage_match.h. Then the items are passed on, in order.
 */
#pragma once

#include "decode/records/records.h"

/* With this many bytes held, the choice is made from what has been seen. */
#define LOOKAHEAD_SIZE_MAX SMALLER_IF_FUZZING(8 << 20, 4096)

/* The caller sets `stages`, `emit` and `ctx`, and zeroes the rest. */
struct lookahead {
	struct stages *stages;
	console_item_fn *emit;
	void *ctx;

	struct probe *probe; /* NULL while nothing is held */
};

/* Takes the items that come while the stage is undecided. Others need not go through it. */
int lookahead_feed(struct lookahead *lookahead, const struct console_item *item);
/* Chooses the image, and passes on what is held. */
int lookahead_finish(struct lookahead *lookahead);
void lookahead_free(struct lookahead *lookahead);
