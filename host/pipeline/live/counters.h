/* Counts the calls, dumps and losses of a live log, with the decoders that read it later. */
#pragma once

#include "capture/capture.h"
#include "decode/records/record_decoders.h"
#include "model/stacks.h"

struct tally_listener {
	console_item_fn *item;                   /* every item of the log */
	void (*dump)(void *ctx, bool has_ended); /* at both ends of a CoreSight dump */
	void (*before_read)(void *ctx, const struct input *input);
	void *ctx;
};

/* Starts zeroed, but for `listener`. */
struct tally {
	struct tally_listener listener;

	struct events events; /* has the number of calls, and of gaps among them */
	uint64_t dumps, dump_gaps;
	bool in_dump;
	uint64_t dump_done, dump_size; /* of the open one; the size may be BUFFER_SIZE_UNKNOWN */

	struct catalog catalog;
	struct stacks stacks;
	struct record_decoders decoders;
	bool gave_up;
};

/* Reads a console to its end, and notes the losses. Only the counts are valid afterwards. */
int tally_run(struct tally *tally, struct input *input);
