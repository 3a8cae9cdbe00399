/* Lists what was executed: a line for each instruction and event, or for each range. */
#pragma once

#include "capture/capture.h"
#include "decode/flow/flow.h"
#include "view/listing/instruction_text.h"
#include "view/listing/line_writer.h"

struct flow_listing_style {
	bool ranges;  /* ID START END COUNT, and nothing else */
	bool events;  /* if false, the first few gaps are reported as notes instead */
	bool details; /* function, source line and disassembly */
};

struct listed_source {
	struct core_context context;
	uint64_t cycle;
	bool in_flow; /* its "trace flow started" line has been written */
	uint8_t it_state;
};

struct flow_listing {
	struct flow_sink sink; /* for the decoder */
	struct flow_listing_style style;
	struct line_writer *writer;
	struct instruction_texts texts;
	const struct capture_info *info;

	const struct capture_buffer *buffer;
	struct code_reader code;
	uint64_t buffers;
	const struct trace_source *latest_source;
	struct listed_source sources[TRACE_ID_COUNT];
};

/* Decoding will fill in `info`; notes take the capture's name from it. */
void flow_listing_init(struct flow_listing *listing, struct flow_listing_style style,
		       struct line_writer *writer, const struct capture_info *info);
void flow_listing_free(struct flow_listing *listing);

/* A decode_sink's begin(), with the listing as `ctx`. */
int flow_listing_begin(void *ctx, const struct capture_buffer *buffer);
