/* Hands each R, C or N line, and each block, to its decoder: docs/formats/packed.md. */
#pragma once

#include "decode/records/resolver.h"
#include "decode/records/ring/held_text.h"

struct packed;

static inline bool packed_owns(const struct wire_line *line)
{
	return line->stream == FWTRACE_WIRE_STREAM_RING ||
	       line->stream == FWTRACE_WIRE_STREAM_COUNT ||
	       line->stream == FWTRACE_WIRE_STREAM_NAME ||
	       line->stream == FWTRACE_WIRE_STREAM_BLOCK;
}

/* One decoder serves one capture. Core 0's notes release the console lines that `text` holds. */
int packed_new(struct stacks *stacks, struct resolver *resolver, struct held_text *text,
	       struct packed **packed);
void packed_free(struct packed *packed);

/* Takes a line that it owns. A damaged one is reported by the next good one, or at the end. */
int packed_feed(struct packed *packed, const struct console_item *item);

/*
 * Ends a boot: call it at each start notice, and at the end of the log. It closes every stack
 * frame, and reports a stream that stops in the middle of a flush.
 */
int packed_finish(struct packed *packed);
/* At a start notice, or a damaged notice: lines that come again may now be another boot's. */
void packed_forget_lines(struct packed *packed, bool is_start);
