/*
 * Decodes the function records of one log. Text records and notices are read here, as
 * docs/formats/console.md describes them; ring and count records go on to packed.h.
 */
#pragma once

#include "capture/log/call_run.h"
#include "decode/records/coreboot.h"
#include "decode/records/packed.h"

struct records {
	struct events *events;
	struct resolver *resolver;
	struct packed *packed;
	uint64_t packed_lines, damaged_lines; /* good and bad R and C lines so far */
	/* Text that may be a damaged record, from before the first whole one. */
	uint64_t early_remnants, early_remnant_line;
	/* The keys of an "image" notice that awaits the next notice, and that last notice. */
	struct image_notice added_keys, last_notice;
	struct coreboot_log coreboot;
	struct held_text text;
};

static inline bool records_is_record(const struct console_item *item)
{
	return item->kind == CONSOLE_CALL ||
	       (item->kind == CONSOLE_WIRE_LINE && packed_owns(&item->wire_line));
}

/* Call records_close() even if this fails. The struct must not move in between. */
int records_open(struct records *records, struct stacks *stacks, struct resolver_images images);
void records_close(struct records *records);

/* Takes any item of a log. Wire lines must be R or C lines: see packed_owns(). */
int records_feed(struct records *records, const struct console_item *item);
/* Takes a run's records from `*index` on, and leaves that at the first that needs records_feed().
 */
int records_feed_known(struct records *records, const struct call_run *run, size_t *index);
/*
 * Optional: holds console text back until a ring says when it was printed. Call it first for every
 * item. It consumes the CONSOLE_TEXT items, so give records_feed() only the others.
 */
int records_hold_text(struct records *records, const struct console_item *item);
/* Gives an item to the sink as text, undecoded. */
int records_pass_text(const struct events *events, const struct console_item *item);
/* At the end of the log. */
int records_finish(struct records *records);
