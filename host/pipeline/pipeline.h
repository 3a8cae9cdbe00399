/* Connects captures of any kind to one sink: the decoders, then the filters, then the view. */
#pragma once

#include "analysis/filter/filter.h"
#include "capture/capture.h"
#include "decode/callstack/trace_reader.h"
#include "decode/coresight/capture_decode.h"
#include "decode/coresight/summary.h"
#include "decode/records/nesting.h"
#include "view/listing/line_writer.h"

/* Where costs are taken from. A capture may hold several kinds, and each cost must count only once.
 */
enum source_kind {
	SOURCE_FIRST, /* whichever comes first */
	SOURCE_RECORDS,
	SOURCE_TRACE,
	SOURCE_SAMPLES,
	SOURCE_EXCEPTIONS, /* and watched values, against an ITM's local timestamps */
};

struct pipeline_options {
	struct capture_options capture;         /* with the user's images */
	const struct address_map *spare_images; /* see struct resolver_images */
	enum source_kind source;
	struct trace_reader_options execution;
	struct selection *selection; /* what the filters let through; NULL for everything */
	/* Trace that gives no instruction is no error, for a command that only describes it. */
	bool may_lack_calls;
	/* Give each line of console text at the time when a ring says that it was printed. */
	bool places_text;
	/* Turn text records into stack frames, as decode/records/nesting.h describes. */
	bool nests_records;
	/* What the command makes, such as "a timeline", if samples will not do for it; or NULL. */
	const char *refuses_samples;
	/* Where an ITM has both, take samples and not exceptions, as a view of totals does. */
	bool prefers_samples;
	bool needs_code; /* exceptions alone will not do, as they name no function */
};

struct pipeline {
	struct pipeline_options options;
	struct catalog catalog;
	struct events events;
	struct stacks stacks;

	/* Between the decoders and the view, in this order, where the options need them. */
	struct nesting nesting;
	struct filter filter;
	struct event_sink nesting_sink, filter_sink;

	bool view_only_adds_up; /* its sink is `totals_only`, or it `prefers_samples` */
	bool view_shows_crashes;

	/* What the last capture held. */
	enum source_kind source;
	struct capture_summary trace;
	uint64_t unused_samples; /* in S lines beside records or trace */
};

/* The pipeline must not move afterwards. Its tracks and cores last until it is freed. */
void pipeline_init(struct pipeline *pipeline, const struct pipeline_options *options,
		   const struct event_sink *sink, struct diag *diag);
void pipeline_free(struct pipeline *pipeline);

/*
 * Reads one capture to its end, leaves every stack frame, and notes the losses. It fails, with the
 * reason, if the capture gave nothing. Call it again to add another.
 */
int pipeline_run(struct pipeline *pipeline, const char *path);
/* After the last capture. Fails, with the reason, if the filters let nothing through. */
int pipeline_finish(struct pipeline *pipeline);

/*
 * Reads a live console to its end, and notes the losses. Only function records are decoded:
 * `observer` gets every item of the log, and the bytes of each CoreSight dump. A decoder that
 * fails is stopped with a note, because the text is still worth showing.
 */
int pipeline_watch(struct pipeline *pipeline, struct input *input,
		   const struct capture_sink *observer);

/*
 * Decodes a capture into a listing. The sink writes its lines to `writer`, which is flushed
 * whenever a live input waits, and before the losses are reported. Fails, with the reason, if there
 * was nothing to list. Free the summary even then.
 */
int listing_run(const char *path, const struct capture_options *options,
		const struct decode_sink *sink, struct line_writer *writer,
		struct capture_summary *summary);

/*
 * Writes any CoreSight capture as a snapshot directory, with its code, and notes the losses. No
 * file name comes from the capture. The files appear in `directory` only if all went well.
 */
int snapshot_write(const char *capture, const struct capture_options *options,
		   const char *directory, struct diag *diag);
