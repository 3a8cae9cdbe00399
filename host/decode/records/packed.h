/* Decodes the function records of the ring and count modes: docs/formats/packed.md. */
#pragma once

#include "capture/log/console.h"
#include "decode/records/resolver.h"
#include "model/stacks.h"

struct packed;

static inline bool packed_owns(const struct wire_line *frame)
{
	return frame->stream == 'R' || frame->stream == 'C';
}

/* One decoder serves one capture. */
int packed_new(struct stacks *stacks, struct resolver *resolver, struct packed **packed);
void packed_free(struct packed *packed);

/* Takes an R or C frame. A damaged one is ignored, as the next good one tells what was lost. */
int packed_feed(struct packed *packed, const struct console_item *item);

/*
 * To have console text in its place, show this every item first. Text then reaches the sink from
 * here: as MARK_TEXT where the ring has a note of it, and at the latest when it is released.
 */
int packed_hold_text(struct packed *packed, const struct console_item *item);
int packed_release_text(struct packed *packed);

/*
 * Ends a boot: call it at each start notice, and at the end of the log. It closes every frame,
 * and reports a stream that stops short.
 */
int packed_finish(struct packed *packed);
