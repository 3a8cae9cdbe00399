/* Decodes count records: the C lines of docs/formats/packed.md. */
#pragma once

#include "decode/records/bits.h"
#include "decode/records/line_check.h"
#include "decode/records/resolver.h"
#include "decode/records/sequence.h"

struct counts {
	struct events *events;
	struct line_check *check;
	struct resolver *resolver;
	struct sequence sequence;
	uint32_t missed; /* calls that the firmware's table had no room for, so far */
};

void counts_init(struct counts *counts, struct line_check *check, struct resolver *resolver);
/* Returns 1, and ignores the whole line, if it is malformed. */
int counts_feed(struct counts *counts, const struct console_item *item, struct bits *bits);
int counts_finish(struct counts *counts);
