/* From a capture's instruction trace to events: executed ranges, calls, returns and gaps. */
#pragma once

#include "capture/buffer.h"
#include "decode/flow/flow.h"
#include "model/stacks.h"

struct execution_options {
	/* UNIT_NONE takes the best that was traced. UNIT_TICKS asks for timestamps. */
	enum cost_unit unit;
	double timestamp_hz; /* turns ticks into nanoseconds; 0 if unknown */
	bool real_frames_only;
};

struct execution_reader;

int execution_new(struct stacks *stacks, const struct execution_options *options,
		  struct execution_reader **reader);
void execution_free(struct execution_reader *reader);

/* For each buffer: begin, then the decoder's flow into the sink, then end. */
int execution_begin(struct execution_reader *reader, const struct capture_buffer *buffer);
struct flow_sink execution_flow_sink(struct execution_reader *reader);
int execution_end(struct execution_reader *reader);

/* Says how many instructions no cycle count or timestamp covered. */
void execution_note_doubts(const struct execution_reader *reader);
