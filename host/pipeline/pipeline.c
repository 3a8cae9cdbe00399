#include "pipeline/pipeline.h"

#include <inttypes.h>

#include "capture/log/dump_block.h"
#include "capture/log/line_prefixes.h"
#include "decode/coresight/itm/survey.h"
#include "decode/records/lookahead.h"
#include "decode/records/stages.h"
#include "pipeline/itm_feed.h"
#include "pipeline/sample_feed.h"

/* The decoders of one capture. */
struct run {
	struct pipeline *pipeline;
	struct line_prefixes prefixes;
	struct records records;
	struct lookahead lookahead;
	struct trace_reader *execution;
	struct flow_sink flow; /* the execution reader's, or an empty one that only counts */
	bool has_both_sources;
	bool awaits_data; /* a buffer has begun for the execution reader, and given no byte yet */
	const struct capture_buffer *buffer;
	bool may_be_only_itm; /* the buffer has not shown yet whether it has instruction trace */
	struct itm_feed itm;
	struct sample_feed samples;

	const struct capture_sink *observer; /* for pipeline_watch() */
	bool has_failed;
};

void pipeline_init(struct pipeline *pipeline, const struct pipeline_options *options,
		   const struct event_sink *sink, struct diag *diag)
{
	*pipeline = (struct pipeline){
		.options = *options,
		.view_only_adds_up = sink->totals_only || options->prefers_samples,
		.view_shows_crashes = sink->shows_crashes,
		.catalog = { .diag = diag, .images = options->capture.images },
		.events = { .sink = sink, .catalog = &pipeline->catalog, .diag = diag },
		.stacks = { .events = &pipeline->events },
	};

	struct events *events = &pipeline->events;

	if (options->selection) {
		filter_init(&pipeline->filter, options->selection, events, events->sink);
		pipeline->filter_sink = filter_sink(&pipeline->filter);
		events->sink = &pipeline->filter_sink;
	}
	if (options->selection || options->nests_records) {
		nesting_init(&pipeline->nesting, events->sink, diag);
		pipeline->nesting_sink = nesting_sink(&pipeline->nesting);
		events->sink = &pipeline->nesting_sink;
	}
}

void pipeline_free(struct pipeline *pipeline)
{
	capture_summary_free(&pipeline->trace);
	stacks_free(&pipeline->stacks);
	nesting_free(&pipeline->nesting);
	filter_free(&pipeline->filter);
	catalog_free(&pipeline->catalog);
}

static inline bool may_use(struct run *run, enum source_kind kind)
{
	enum source_kind *used = &run->pipeline->source;

	if (likely(*used == kind))
		return true;
	if (*used == SOURCE_FIRST)
		*used = kind;
	run->has_both_sources |= *used != kind;
	return *used == kind;
}

/* The letter of a damaged line may be wrong, so such a line never chooses the source kind. */
static bool is_damaged_record_line(const struct run *run, const struct console_item *item)
{
	enum source_kind source = run->pipeline->source;

	return packed_owns(&item->wire_line) ?
		       source != SOURCE_TRACE && source != SOURCE_SAMPLES :
		       source == SOURCE_RECORDS && !is_dump_stream(item->wire_line.stream);
}

static inline int decode_item(void *ctx, const struct console_item *item)
{
	struct run *run = ctx;

	if (unlikely(run->pipeline->options.places_text) && run->pipeline->source != SOURCE_TRACE &&
	    item->size) {
		int err = records_hold_text(&run->records, item);

		if (err || item->kind == CONSOLE_TEXT)
			return err;
	}
	if (likely(item->kind == CONSOLE_CALL)) {
		if (unlikely(!may_use(run, SOURCE_RECORDS)))
			return records_pass_text(&run->pipeline->events, item);
	} else if (is_sample_line(item)) {
		return sample_feed_item(&run->samples, item);
	} else if (item->kind == CONSOLE_NOTICE) {
		int err = sample_feed_item(&run->samples, item);

		if (err)
			return err;
	} else if (item->kind == CONSOLE_WIRE_LINE) {
		if (!packed_owns(&item->wire_line) || !may_use(run, SOURCE_RECORDS))
			return 0;
	} else if (item->kind == CONSOLE_REPEATED_CALL) {
		if (!may_use(run, SOURCE_RECORDS))
			return 0;
	} else if (item->kind == CONSOLE_BAD_WIRE_LINE && !is_damaged_record_line(run, item)) {
		return 0;
	}
	return records_feed(&run->records, item);
}

/* A record chooses the source kind when it comes, even if it is held back. */
static __attribute__((noinline)) int look_ahead(struct run *run, const struct console_item *item)
{
	if (records_is_record(item))
		may_use(run, SOURCE_RECORDS);
	return run->pipeline->source == SOURCE_TRACE ? decode_item(run, item) :
						       lookahead_feed(&run->lookahead, item);
}

static int on_console_item(void *ctx, const struct console_item *item)
{
	struct run *run = ctx;

	return unlikely(run->lookahead.stages->undecided) ? look_ahead(run, item) :
							    decode_item(run, item);
}

static int on_call_run(void *ctx, const struct call_run *calls)
{
	struct run *run = ctx;
	int err = 0;

	for (size_t i = 0; !err && i < calls->count; i++) {
		if (run->pipeline->source == SOURCE_RECORDS && !run->lookahead.stages->undecided)
			err = records_feed_known(&run->records, calls, &i);
		if (!err && i < calls->count) {
			const struct console_item item = call_run_item(calls, i);

			err = on_console_item(run, &item);
		}
	}
	return err;
}

static int on_prefixed_item(void *ctx, const struct console_item *item)
{
	return line_prefixes_feed(&((struct run *)ctx)->prefixes, item);
}

static int begin_instructions(struct run *run)
{
	run->may_be_only_itm = false;
	if (!may_use(run, SOURCE_TRACE))
		return 0;
	run->flow = trace_reader_flow_sink(run->execution);

	int err = held_text_release(&run->records.text);

	return err ? err : trace_reader_begin(run->execution, run->buffer);
}

static int on_buffer_begin(void *ctx, const struct capture_buffer *buffer)
{
	struct run *run = ctx;

	run->buffer = buffer;
	run->may_be_only_itm = buffer_may_hold_itm(&buffer->trace);
	if (run->may_be_only_itm)
		return 0;

	int err = begin_instructions(run);

	run->awaits_data = run->pipeline->source == SOURCE_TRACE;
	return err;
}

static int on_buffer_data(void *ctx, const uint8_t *bytes, size_t size)
{
	(void)bytes;
	(void)size;
	((struct run *)ctx)->awaits_data = false;
	return 0;
}

static int on_buffer_gap(void *ctx, uint64_t next_offset)
{
	struct run *run = ctx;

	(void)next_offset;
	return run->awaits_data ? trace_reader_lose_start(run->execution) : 0;
}

static int on_buffer_end(void *ctx)
{
	struct run *run = ctx;
	int err = itm_feed_end_buffer(&run->itm);

	if (!err && run->may_be_only_itm && !run->itm.has_events)
		err = begin_instructions(run);
	return err || run->may_be_only_itm ? err : trace_reader_end(run->execution);
}

static int on_ranges(void *ctx, const struct trace_source *source,
		     const struct instruction_range *ranges, size_t count)
{
	struct run *run = ctx;
	int err = unlikely(run->may_be_only_itm) ? begin_instructions(run) : 0;

	return err ? err : SINK_CALL(&run->flow, ranges, source, ranges, count);
}

static int on_flow_event(void *ctx, const struct trace_source *source,
			 const struct flow_event *event)
{
	struct run *run = ctx;

	if (source->protocol == &itm_protocol)
		return itm_feed_event(&run->itm, run->buffer, source, event);

	int err = unlikely(run->may_be_only_itm) ? begin_instructions(run) : 0;

	return err ? err : SINK_CALL(&run->flow, event, source, event);
}

static int explain_empty_result(const struct run *run)
{
	const struct pipeline *pipeline = run->pipeline;
	const struct events *events = &pipeline->events;
	const char *hint = pipeline->trace.info.hint;

	if (pipeline->source == SOURCE_TRACE)
		return diag_fail(events->diag, ERR_EMPTY, "%s: no instruction trace; %s",
				 events->capture, hint[0] ? hint : "CONFIG_TRACE_ETM=y records it");
	if (!run->records.packed_lines &&
	    (run->records.damaged_lines || events->losses.of[GAP_RECORD_CUT_OFF].gaps ||
	     events->losses.of[GAP_DUMP_UNREADABLE].gaps))
		hint = "all that the log has of them is damaged";
	if (!hint[0] && (events->boots || run->records.packed_lines))
		hint = "the tracer started, but logged no whole call: is anything instrumented? For samples: does the timer run, and is fwtrace_flush() called?";
	return diag_fail(
		events->diag, ERR_EMPTY, "%s: no trace records; %s", events->capture,
		hint[0] ?
			hint :
			"was the firmware built with CONFIG_TRACE=y, and is the baud rate right?");
}

/* Notes the losses of the buffers, of which only the ITM's part is used. */
static int report_itm_losses(const struct pipeline *pipeline)
{
	struct capture_summary trace = pipeline->trace;

	trace.expects_instructions = false;
	return capture_summary_report(&trace, pipeline->events.diag);
}

/* Notes the losses and doubts, and fails if the capture gave nothing. */
static int conclude(struct run *run, uint64_t calls_before)
{
	struct pipeline *pipeline = run->pipeline;
	struct events *events = &pipeline->events;
	const struct capture_summary *trace = &pipeline->trace;
	bool lenient = pipeline->options.may_lack_calls;

	losses_note(&events->losses, events->capture, events->diag);
	events_note_threshold(events);
	trace_reader_write_notes(run->execution);
	if (sample_feed_decides(&run->samples))
		return sample_feed_conclude(&run->samples);
	sample_feed_note_unused(&run->samples);
	if (run->itm.has_events || pipeline->source == SOURCE_SAMPLES) {
		int err = run->itm.has_events && pipeline->source != SOURCE_TRACE ?
				  report_itm_losses(pipeline) :
				  0;

		if (!err)
			err = itm_feed_conclude(&run->itm);
		if (err || (pipeline->source != SOURCE_RECORDS && pipeline->source != SOURCE_TRACE))
			return err;
		if (pipeline->source == SOURCE_TRACE && !trace->expects_instructions)
			return explain_empty_result(run);
	} else if (run->has_both_sources && pipeline->options.source == SOURCE_FIRST) {
		diag_note(
			events->diag,
			"%s: has both function records and a CoreSight dump; calls are from the %s",
			events->capture,
			pipeline->source == SOURCE_RECORDS ?
				"records (--use trace takes the dump)" :
				"dump (--use records takes the records)");
	}
	if (trace->info.buffers && pipeline->source == SOURCE_TRACE) {
		struct diag aside = { .note = events->diag->note, .ctx = events->diag->ctx };
		int err = capture_summary_report(trace, lenient ? &aside : events->diag);

		if (aside.error[0])
			diag_summary(events->diag, "%s", aside.error);
		return lenient ? 0 : err;
	}
	if (pipeline->source == SOURCE_TRACE ||
	    (events->calls == calls_before && !run->records.packed_lines &&
	     !(lenient && run->records.damaged_lines)))
		return explain_empty_result(run);
	return resolver_finish(run->records.resolver);
}

/* Close the run even if this fails. */
static int open_run(struct run *run, const char *name)
{
	struct pipeline *pipeline = run->pipeline;
	const struct pipeline_options *options = &pipeline->options;
	const struct resolver_images images = { options->capture.images, options->spare_images };

	capture_summary_free(&pipeline->trace);
	pipeline->source = options->source;
	pipeline->unused_samples = 0;
	events_begin_capture(&pipeline->events, name);
	filter_next_capture(&pipeline->filter);

	int err = records_open(&run->records, &pipeline->stacks, images);

	if (err)
		return err;
	run->lookahead = (struct lookahead){ .stages = resolver_stages(run->records.resolver),
					     .emit = decode_item,
					     .ctx = run };
	run->samples =
		(struct sample_feed){ .pipeline = pipeline, .resolver = run->records.resolver };
	return trace_reader_new(&pipeline->stacks, &options->execution, &run->execution);
}

static void close_run(struct run *run)
{
	itm_feed_free(&run->itm);
	sample_feed_free(&run->samples);
	trace_reader_free(run->execution);
	lookahead_free(&run->lookahead);
	records_close(&run->records);
}

static int finish_log(struct run *run)
{
	struct pipeline *pipeline = run->pipeline;
	const struct capture_info *info = &pipeline->trace.info;
	const struct gap gap = { GAP_DUMP_UNREADABLE, info->unread_dump_line, 0 };
	int err = lookahead_finish(&run->lookahead);

	if (!err)
		err = sample_feed_finish(&run->samples);
	if (!err)
		err = records_finish(&run->records);
	/* The dumps of a log do not matter when its calls are taken from its records. */
	if (err || !gap.line || (pipeline->source == SOURCE_RECORDS && info->buffers))
		return err;
	return events_gap(&pipeline->events, NULL, gap);
}

static int decode(struct run *run, const char *path)
{
	struct pipeline *pipeline = run->pipeline;
	const struct pipeline_options *options = &pipeline->options;
	const struct trace_totals *totals = &pipeline->trace.totals;
	const struct flow_sink flow = { on_ranges, on_flow_event, run };
	const struct decode_sink sink = { .console = options->places_text ? on_prefixed_item :
									    on_console_item,
					  .call_runs = options->places_text ? NULL : on_call_run,
					  .console_ctx = run,
					  .begin = on_buffer_begin,
					  .data = on_buffer_data,
					  .gap = on_buffer_gap,
					  .end = on_buffer_end,
					  .ctx = run,
					  .flow = &flow };

	run->itm = (struct itm_feed){ .pipeline = pipeline,
				      .console = sink.console,
				      .console_ctx = run };

	int err = capture_decode(path, &options->capture, &sink, pipeline->events.diag,
				 &pipeline->trace);

	/* Threads decode the sources, so each has had a ledger of its own. */
	for (size_t i = 0; i < totals->sources.count; i++)
		losses_merge(&pipeline->events.losses, &totals->sources.items[i].stats.losses);
	if (!err)
		err = itm_feed_finish(&run->itm);
	if (!err)
		err = line_prefixes_finish(&run->prefixes);
	if (!err)
		err = finish_log(run);
	return err ? err : stacks_finish(&pipeline->stacks);
}

int pipeline_run(struct pipeline *pipeline, const char *path)
{
	struct run run = { .pipeline = pipeline,
			   .prefixes = { .emit = on_console_item, .ctx = &run } };
	uint64_t calls_before = pipeline->events.calls;
	int err = open_run(&run, strcmp(path, "-") ? path : "standard input");

	if (!err && pipeline->source == SOURCE_SAMPLES && pipeline->options.refuses_samples &&
	    !pipeline->view_shows_crashes)
		err = fail_with_only_samples(&pipeline->events, pipeline->options.refuses_samples);
	if (!err)
		err = decode(&run, path);
	if (!err)
		err = conclude(&run, calls_before);
	close_run(&run);
	return err ? err : nesting_finish(&pipeline->nesting);
}

int pipeline_finish(struct pipeline *pipeline)
{
	return pipeline->options.selection ? filter_finish(&pipeline->filter) : 0;
}

static int on_watched_item(void *ctx, const struct console_item *item)
{
	struct run *run = ctx;
	struct diag *diag = run->pipeline->events.diag;

	/* Hours of noise can pass one of a decoder's limits. */
	if (!run->has_failed && on_console_item(run, item)) {
		run->has_failed = true;
		diag_note(diag, "%s; calls are no longer counted", diag->error);
	}
	return run->observer->console(run->observer->console_ctx, item);
}

int pipeline_watch(struct pipeline *pipeline, struct input *input,
		   const struct capture_sink *observer)
{
	struct run run = { .pipeline = pipeline, .observer = observer };
	const struct capture_sink sink = { .console = on_watched_item,
					   .console_ctx = &run,
					   .buffers = observer->buffers };
	int err = open_run(&run, input->name);

	if (!err)
		err = capture_read_input(input, &pipeline->options.capture, &sink,
					 &pipeline->trace.info);
	if (!err && !run.has_failed)
		err = finish_log(&run);
	losses_note(&pipeline->events.losses, input->name, input->diag);
	close_run(&run);
	return err;
}

int listing_run(const char *path, const struct capture_options *options,
		const struct decode_sink *sink, struct line_writer *writer,
		struct capture_summary *summary)
{
	struct diag *diag = writer->output->diag;
	struct capture_options flushing = *options;

	flushing.before_read = line_writer_before_read;
	flushing.ctx = writer;

	int err = capture_decode(path, &flushing, sink, diag, summary);
	int write_err = line_writer_flush(writer);

	if (err || write_err)
		return err ? err : write_err;
	return capture_summary_report(summary, diag);
}
