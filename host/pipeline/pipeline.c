#include "pipeline/pipeline.h"

#include "capture/log/line_prefixes.h"
#include "decode/coresight/capture_decode.h"
#include "decode/records/record_decoders.h"

/* The decoders of one capture. */
struct run {
	struct pipeline *pipeline;
	struct line_prefixes prefixes;
	struct record_decoders decoders;
	struct execution_reader *execution;
	struct flow_sink flow; /* the execution reader's, or an empty one that only counts */
	enum source_kind used;
	bool passed_over; /* the other kind of evidence */
};

void pipeline_init(struct pipeline *pipeline, const struct pipeline_options *options,
		   const struct event_sink *sink, struct diag *diag)
{
	*pipeline = (struct pipeline){
		.options = *options,
		.catalog = { .diag = diag },
		.events = { .sink = sink, .catalog = &pipeline->catalog, .diag = diag },
		.stacks = { .events = &pipeline->events },
	};
}

void pipeline_free(struct pipeline *pipeline)
{
	capture_summary_free(&pipeline->totals.trace);
	stacks_free(&pipeline->stacks);
	events_free(&pipeline->events);
	catalog_free(&pipeline->catalog);
}

static inline bool may_use(struct run *run, enum source_kind evidence)
{
	if (likely(run->used == evidence))
		return true;
	if (run->used == SOURCE_FIRST)
		run->used = evidence;
	run->passed_over |= run->used != evidence;
	return run->used == evidence;
}

static int on_console_item(void *ctx, const struct console_item *item)
{
	struct run *run = ctx;

	if (unlikely(run->pipeline->options.places_text) && run->used != SOURCE_TRACE) {
		int err = packed_hold_text(run->decoders.packed, item);

		if (err)
			return err;
		if (item->kind == CONSOLE_TEXT) {
			records_watch_text(&run->decoders.records, item);
			return 0;
		}
	}
	if (unlikely(is_frame(item)) &&
	    (!packed_owns(&item->wire_line) || !may_use(run, SOURCE_RECORDS)))
		return 0;
	if (item->kind == CONSOLE_CALL && unlikely(!may_use(run, SOURCE_RECORDS)))
		return SINK_CALL(run->pipeline->events.sink, text, item);
	return record_decoders_feed(&run->decoders, item);
}

static int on_stamped_item(void *ctx, const struct console_item *item)
{
	return line_prefixes_feed(&((struct run *)ctx)->prefixes, item);
}

static int on_buffer_begin(void *ctx, const struct capture_buffer *buffer)
{
	struct run *run = ctx;

	if (!may_use(run, SOURCE_TRACE))
		return 0;
	run->flow = execution_flow_sink(run->execution);

	int err = packed_release_text(run->decoders.packed);

	return err ? err : execution_begin(run->execution, buffer);
}

static int on_buffer_end(void *ctx)
{
	struct run *run = ctx;

	return execution_end(run->execution);
}

static int on_ranges(void *ctx, const struct trace_source *source,
		     const struct instruction_range *ranges, size_t count)
{
	return SINK_CALL(&((struct run *)ctx)->flow, ranges, source, ranges, count);
}

static int on_flow_event(void *ctx, const struct trace_source *source,
			 const struct flow_event *event)
{
	return SINK_CALL(&((struct run *)ctx)->flow, event, source, event);
}

static int explain_emptiness(const struct run *run)
{
	const struct pipeline *pipeline = run->pipeline;
	const struct events *events = &pipeline->events;
	const char *hint = pipeline->totals.trace.info.hint;

	if (run->used == SOURCE_TRACE)
		return diag_fail(events->diag, ERR_EMPTY, "%s: no instruction trace; %s",
				 events->capture, hint[0] ? hint : "CONFIG_TRACE_ETM=y records it");
	if (!hint[0] && (pipeline->totals.boots || pipeline->totals.frames))
		hint = "the tracer started, but logged no whole call: is anything instrumented?";
	return diag_fail(
		events->diag, ERR_EMPTY, "%s: no trace records; %s", events->capture,
		hint[0] ?
			hint :
			"was the firmware built with CONFIG_TRACE=y, and is the baud rate right?");
}

static int conclude(struct run *run, uint64_t calls_before)
{
	struct pipeline *pipeline = run->pipeline;
	struct events *events = &pipeline->events;
	const struct capture_summary *trace = &pipeline->totals.trace;
	bool lenient = pipeline->options.may_lack_calls;

	events_note_losses(events);
	execution_note_doubts(run->execution);
	if (run->passed_over && pipeline->options.evidence == SOURCE_FIRST)
		diag_note(
			events->diag,
			"%s: has both function records and a CoreSight dump; calls are from the %s",
			events->capture,
			run->used == SOURCE_RECORDS ? "records (--use trace takes the dump)" :
						      "dump (--use records takes the records)");
	if (trace->info.buffers && run->used == SOURCE_TRACE) {
		struct diag aside = { .note = events->diag->note, .ctx = events->diag->ctx };
		int err = capture_summary_report(trace, lenient ? &aside : events->diag);

		if (aside.error[0])
			diag_note(events->diag, "%s", aside.error);
		return lenient ? 0 : err;
	}
	if (run->used == SOURCE_TRACE ||
	    (events->calls == calls_before && !pipeline->totals.frames))
		return explain_emptiness(run);
	return resolver_finish(run->decoders.records.resolver);
}

int pipeline_run(struct pipeline *pipeline, const char *path)
{
	const struct pipeline_options *options = &pipeline->options;
	struct events *events = &pipeline->events;
	struct run run = { .pipeline = pipeline,
			   .prefixes = { .emit = on_console_item, .ctx = &run },
			   .used = options->evidence };
	const struct flow_sink flow = { on_ranges, on_flow_event, &run };
	const struct decode_sink sink = { .console = options->places_text ? on_stamped_item :
									    on_console_item,
					  .console_ctx = &run,
					  .begin = on_buffer_begin,
					  .end = on_buffer_end,
					  .ctx = &run,
					  .flow = &flow };
	const struct resolver_images images = { options->capture.images, options->spare_images };
	uint64_t calls_before = events->calls;

	capture_summary_free(&pipeline->totals.trace);
	pipeline->totals = (struct pipeline_totals){ 0 };
	events->capture = strcmp(path, "-") ? path : "standard input";
	events->losses.count = 0;

	int err = record_decoders_open(&run.decoders, &pipeline->stacks, images);

	if (!err)
		err = execution_new(&pipeline->stacks, &options->execution, &run.execution);
	if (!err)
		err = capture_decode(path, &options->capture, &sink, events->diag,
				     &pipeline->totals.trace);
	if (!err)
		err = line_prefixes_finish(&run.prefixes);
	if (!err)
		err = record_decoders_finish(&run.decoders);
	if (!err)
		err = stacks_finish(&pipeline->stacks);
	pipeline->totals.boots = run.decoders.records.boots;
	pipeline->totals.text_records = run.decoders.records.calls;
	pipeline->totals.frames = run.decoders.frames;
	pipeline->totals.used = run.used;
	if (!err)
		err = conclude(&run, calls_before);
	execution_free(run.execution);
	record_decoders_close(&run.decoders);
	return err;
}
