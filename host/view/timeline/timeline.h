/* Trace-event JSON, for Perfetto and other viewers. It is written as the capture is read. */
#pragma once

#include "model/stacks.h"
#include "view/timeline/kernel_rows.h"
#include "view/timeline/trace_events.h"

/* Further spans that are open at once become plain marks. */
#define TIMELINE_SPANS_MAX 1024

struct timeline {
	struct trace_events out;
	struct kernel_rows kernel;

	/* The current run of a stage. It is written when it ends, if there is another stage. */
	struct {
		const struct program *program;
		uint64_t run, start, end, untraced_before;
	} stage;
	bool has_stage_row;

	uint64_t spans_begun;
	ARRAY(struct timeline_track) tracks; /* by ID */
	ARRAY(struct timeline_core) cores;
	ARRAY(struct timeline_span) spans;
	/* Which function a crash has shown an unknown frame to be; else NULL. */
	FRAME_DATA(const struct function *) identified;
};

void timeline_init(struct timeline *timeline, FILE *file, const struct events *events);
struct event_sink timeline_sink(struct timeline *timeline);
/* Call it while the tracks still exist. */
int timeline_finish(struct timeline *timeline);
void timeline_free(struct timeline *timeline);
