/* The decoders of function records, in all three modes, for one log. */
#pragma once

#include "decode/records/packed.h"
#include "decode/records/records.h"

/* Starts zeroed, and must not move once it is open. */
struct record_decoders {
	struct records records;
	struct packed *packed;
	uint64_t frames; /* of ring and count records */
};

/* Close them even if this fails. */
int record_decoders_open(struct record_decoders *decoders, struct stacks *stacks,
			 struct resolver_images images);
void record_decoders_close(struct record_decoders *decoders);

static inline bool is_frame(const struct console_item *item)
{
	return item->kind == CONSOLE_WIRE_LINE || item->kind == CONSOLE_BAD_WIRE_LINE;
}

/* Takes every item of a log, and passes over the frames of other streams. */
static inline int record_decoders_feed(struct record_decoders *decoders,
				       const struct console_item *item)
{
	if (likely(!is_frame(item)))
		return records_feed(&decoders->records, item);
	if (!packed_owns(&item->wire_line))
		return 0;
	decoders->frames++;
	return packed_feed(decoders->packed, item);
}

/* At the end of the log. */
int record_decoders_finish(struct record_decoders *decoders);
