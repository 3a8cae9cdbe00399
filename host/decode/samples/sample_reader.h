/* From the S lines of one log to events: samples with their callers, crashes, and losses. */
#pragma once

#include "decode/records/resolver.h"
#include "decode/samples/sample_line.h"
#include "model/stacks.h"

struct sample_reader_options {
	bool real_frames_only;
	bool crashes_only; /* the view cannot use samples */
};

struct sample_reader;

int sample_reader_new(struct stacks *stacks, struct resolver *resolver,
		      struct sample_reader_options options, struct sample_reader **reader);
void sample_reader_free(struct sample_reader *reader);

/* Takes an item for which is_sample_line() is true. */
int sample_reader_feed(struct sample_reader *reader, const struct console_item *item);
/* Call it before the resolver gets a notice. A start notice ends the boot. */
int sample_reader_notice(struct sample_reader *reader, const struct console_item *item);
int sample_reader_finish(struct sample_reader *reader);

uint64_t sample_reader_crashes(const struct sample_reader *reader);
