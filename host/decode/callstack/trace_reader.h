/* From a capture's instruction trace to events: executed ranges, calls, returns and gaps. */
#pragma once

#include "capture/buffer.h"
#include "decode/flow/flow.h"
#include "model/stacks.h"

struct trace_reader_options {
	/* UNIT_NONE takes the best that was traced. UNIT_TICKS asks for timestamps. */
	enum cost_unit unit;
	double timestamp_hz;   /* turns ticks into nanoseconds; 0 if unknown */
	bool real_frames_only; /* no frames for inlined code */
	bool no_fast_path;     /* even for a totals_only sink; see builder.h */
	bool notes_fast_path;  /* say how many ranges it counted */
};

struct trace_reader;

int trace_reader_new(struct stacks *stacks, const struct trace_reader_options *options,
		     struct trace_reader **reader);
void trace_reader_free(struct trace_reader *reader);

/* For each buffer: begin, then the decoder's flow into the sink, then end. Stacks stay open where
 * the next buffer may continue them: call stacks_finish() after the last. */
int trace_reader_begin(struct trace_reader *reader, const struct capture_buffer *buffer);
struct flow_sink trace_reader_flow_sink(struct trace_reader *reader);
/* The buffer's first bytes are missing. Decoders report only gaps that come after some trace. */
int trace_reader_lose_start(struct trace_reader *reader);
int trace_reader_end(struct trace_reader *reader);

/* Says how many instructions no cycle count or timestamp covered. See also `notes_fast_path`. */
void trace_reader_write_notes(const struct trace_reader *reader);
