/* From an ITM's flow to events: either its samples, or its exceptions and values against time. */
#pragma once

#include "decode/callstack/trace_reader.h"
#include "fwtrace_wire.h"

struct itm_reader;

/*
 * `counts_samples` chooses which. Of the options, only `real_frames_only` and `timestamp_hz` are
 * used. Without the second, time follows the firmware's announcements, if `announced_hz` is not 0.
 */
int itm_reader_new(struct stacks *stacks, const struct trace_reader_options *options,
		   bool counts_samples, uint32_t announced_hz, struct itm_reader **reader);
void itm_reader_free(struct itm_reader *reader);

void itm_reader_announce(struct itm_reader *reader, const struct trace_source *source,
			 const uint32_t words[FWTRACE_WIRE_SWO_WORDS]);
int itm_reader_event(struct itm_reader *reader, const struct capture_buffer *buffer,
		     const struct address_map *images, const struct trace_source *source,
		     const struct flow_event *event);
/* After each buffer. */
int itm_reader_end(struct itm_reader *reader);
