/* Decides what a capture's ITM is used for, and sends its flow there. */
#pragma once

#include "decode/coresight/itm/announcement.h"
#include "decode/samples/itm_reader.h"
#include "pipeline/pipeline.h"

/* The caller sets the first three members, and zeroes the rest. */
struct itm_feed {
	struct pipeline *pipeline;
	console_item_fn *console; /* gets the text of port 0 */
	void *console_ctx;

	bool has_events, has_samples, has_records;
	bool gave_result; /* a sample, an exception or a value went to the view */
	struct itm_reader *reader;
	struct console_scanner *text;
	uint8_t text_id; /* of the first source that wrote to port 0 */

	struct announcement_reader announcement;
	/* The latest announcement, which the reader has yet to see if `is_new`. */
	struct {
		bool is_new;
		uint8_t source_id;
		uint32_t words[FWTRACE_WIRE_SWO_WORDS];
	} announced;
	struct address_map images; /* with the announced one first; empty before that */
};

int itm_feed_event(struct itm_feed *feed, const struct capture_buffer *buffer,
		   const struct trace_source *source, const struct flow_event *event);
int itm_feed_end_buffer(struct itm_feed *feed);
/* At the end of the capture: the last of the text. */
int itm_feed_finish(struct itm_feed *feed);
void itm_feed_free(struct itm_feed *feed);

/* Notes what else the capture had, and fails if the ITM was needed and gave nothing. */
int itm_feed_conclude(const struct itm_feed *feed);
