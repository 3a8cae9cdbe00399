/* From an ITM's flow to events: either its samples, or its exceptions and values against time. */
#pragma once

#include "decode/callstack/trace_reader.h"

struct itm_reader;

/* `counts_samples` chooses which. Otherwise only `timestamp_hz` and `real_frames_only` are used. */
int itm_reader_new(struct stacks *stacks, const struct trace_reader_options *options,
		   bool counts_samples, struct itm_reader **reader);
void itm_reader_free(struct itm_reader *reader);

int itm_reader_event(struct itm_reader *reader, const struct capture_buffer *buffer,
		     const struct trace_source *source, const struct flow_event *event);
/* After each buffer. */
int itm_reader_end(struct itm_reader *reader);
