/* From captures of any kind to one view's sink. */
#pragma once

#include "decode/callstack/trace_reader.h"
#include "decode/coresight/summary.h"
#include "decode/records/resolver.h"
#include "model/stacks.h"

/* A log may hold both; counting both would count each call twice. */
enum source_kind {
	SOURCE_FIRST, /* whichever comes first */
	SOURCE_RECORDS,
	SOURCE_TRACE,
};

struct pipeline_options {
	struct capture_options capture;         /* with the user's images */
	const struct address_map *spare_images; /* see struct resolver_images */
	enum source_kind evidence;
	struct execution_options execution;
	/* Trace that gives no instruction is no error, for a command that only describes it. */
	bool may_lack_calls;
	/* Give console text as MARK_TEXT, where a ring says that it was printed. */
	bool places_text;
};

/* What the last capture held. */
struct pipeline_totals {
	uint64_t boots;
	uint64_t text_records, frames;
	enum source_kind used;
	struct capture_summary trace;
};

struct pipeline {
	struct pipeline_options options;
	struct catalog catalog;
	struct events events;
	struct stacks stacks;
	struct pipeline_totals totals;
};

/* The pipeline must not move afterwards. */
void pipeline_init(struct pipeline *pipeline, const struct pipeline_options *options,
		   const struct event_sink *sink, struct diag *diag);
void pipeline_free(struct pipeline *pipeline);

/*
 * Reads one capture to its end, leaves every frame, and notes the losses. It fails, with the
 * reason, if the capture gave nothing. Call it again to add another.
 */
int pipeline_run(struct pipeline *pipeline, const char *path);
