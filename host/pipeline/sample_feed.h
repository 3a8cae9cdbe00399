/* Decides whether a log's S lines are used, and sends them to their reader. */
#pragma once

#include "decode/samples/sample_reader.h"
#include "pipeline/pipeline.h"

/* The caller sets the first two members, and zeroes the rest. */
struct sample_feed {
	struct pipeline *pipeline;
	struct resolver *resolver;

	bool has_lines;
	uint64_t samples_before, cut_before; /* in earlier captures */
	struct sample_reader *reader;
};

/* Takes an S line or a notice. */
int sample_feed_item(struct sample_feed *feed, const struct console_item *item);
int sample_feed_finish(struct sample_feed *feed);
void sample_feed_free(struct sample_feed *feed);

/* Whether the capture's result stands or falls with its S lines. */
bool sample_feed_decides(const struct sample_feed *feed);
/* Then this fails if they gave nothing. */
int sample_feed_conclude(const struct sample_feed *feed);
/* Otherwise this notes that the log has any. */
void sample_feed_note_unused(const struct sample_feed *feed);
