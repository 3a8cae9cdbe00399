#include "decode/callstack/trace_reader.h"

#include <inttypes.h>

#include "base/util.h"
#include "decode/callstack/builder.h"
#include "decode/callstack/cost_queue.h"
#include "decode/callstack/trace_clock.h"
#include "decode/callstack/trace_crash.h"

/* Damaged trace can start ranges anywhere. */
#define BLOCKS_MAX 400000

/* One trace source. */
struct source_state {
	struct trace_reader *reader;
	struct core_context context;
	const struct address_map *images;
	bool is_in_buffer;         /* the current one */
	bool continues, in_window; /* for `continues` and `starts_window` in struct execution */

	bool cost_comes_later; /* ranges wait in `queue` for a cycle count or a timestamp */
	/* Whether the next count or timestamp measures from the last, with no break between. */
	bool clock_is_running;
	struct core_clock clock;
	bool was_measured, clock_moved; /* over instructions, between two counts or timestamps */
	/* Flow goes through these three in turn. */
	struct cost_queue queue;
	struct tracer_filter filter;
	struct callstack_builder builder;
	size_t open_depth; /* of the stack that the last buffer left open */
};

struct trace_reader {
	struct stacks *stacks;
	struct trace_reader_options options;
	const struct capture_buffer *buffer;
	bool builds_stacks;
	struct source_state *sources[TRACE_ID_COUNT];
	unsigned int source_count;
	struct trace_clock clock;
	struct blocks blocks;
	struct edge_graph *graph;

	/* Of the last buffer. */
	uint32_t dump_number;
	struct build_id build_id;
	uint64_t load_offset;
};

int trace_reader_new(struct stacks *stacks, const struct trace_reader_options *options,
		     struct trace_reader **reader)
{
	const struct event_sink *sink = stacks->events->sink;
	struct edge_graph *graph = edge_graph_new();

	*reader = graph ? calloc(1, sizeof(**reader)) : NULL;
	if (!*reader) {
		edge_graph_free(graph);
		return diag_no_memory(stacks->events->diag);
	}
	(*reader)->graph = graph;
	(*reader)->stacks = stacks;
	(*reader)->options = *options;
	(*reader)->clock.hz = options->timestamp_hz;
	(*reader)->builds_stacks = sink->enter || sink->leave || sink->counted;
	(*reader)->blocks.catalog = stacks->events->catalog;
	(*reader)->blocks.real_frames_only = options->real_frames_only;
	return 0;
}

void trace_reader_free(struct trace_reader *reader)
{
	if (!reader)
		return;
	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		if (reader->sources[id]) {
			cost_queue_free(&reader->sources[id]->queue);
			tracer_filter_free(&reader->sources[id]->filter);
			callstack_builder_free(&reader->sources[id]->builder);
		}
		free(reader->sources[id]);
	}
	edge_graph_free(reader->graph);
	blocks_free(&reader->blocks);
	free(reader);
}

/* First, `release` makes every builder let go of its edges. */
static int clear_graph(struct trace_reader *reader, int (*release)(struct callstack_builder *b))
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++)
		if (reader->sources[id])
			err = release(&reader->sources[id]->builder);
	if (!err)
		edge_graph_clear(reader->graph);
	return err;
}

static int forget_blocks(struct trace_reader *reader)
{
	int err = clear_graph(reader, callstack_builder_break);

	if (!err)
		blocks_forget(&reader->blocks);
	return err;
}

static int run_ranges(void *ctx, const struct instruction_range *ranges, size_t count,
		      uint64_t extra_cost)
{
	struct source_state *state = ctx;
	struct trace_reader *reader = state->reader;

	if (!state->images)
		state->images =
			capture_buffer_images(reader->buffer, state->queue.source, &state->context);

	const struct execution execution = { ranges,           count,
					     state->images,    state->builder.stack.core,
					     state->continues, !state->in_window,
					     extra_cost };
	int err = SINK_CALL(reader->stacks->events->sink, executed, &execution);

	state->continues = state->in_window = true;
	if (err || !reader->builds_stacks)
		return err;
	if (unlikely(HASH_COUNT(reader->blocks.all) > BLOCKS_MAX))
		err = forget_blocks(reader);
	else if (unlikely(edge_graph_is_full(reader->graph)))
		err = clear_graph(reader, callstack_builder_flush);
	if (unlikely(execution.extra_cost) && !err)
		return callstack_builder_long_range(&state->builder, state->images, ranges,
						    execution.extra_cost);
	return err ? err : callstack_builder_ranges(&state->builder, state->images, ranges, count);
}

static void skip_range(void *ctx, const struct instruction_range *range, uint64_t extra_cost)
{
	struct source_state *state = ctx;

	/* A profile of instructions has no clock that could go on meanwhile. */
	if (!state->builder.stack.counts_instructions)
		stacks_skip(state->builder.stack.core, range->cycles + extra_cost);
}

static int break_stacks(struct source_state *state)
{
	state->continues = state->in_window = false;
	return callstack_builder_break(&state->builder);
}

/* The flow decoder has already entered the gap in its source's ledger of losses. */
static int run_gap(struct source_state *state, enum gap_cause cause)
{
	struct trace_reader *reader = state->reader;
	const struct point point = { POINT_GAP, state->builder.stack.core,
				     .gap = { .cause = cause, .line = reader->buffer->line } };
	int err = break_stacks(state);

	return err ? err : events_point(reader->stacks->events, &point);
}

static int run_event(void *ctx, const struct flow_event *event)
{
	struct source_state *state = ctx;

	if (flow_event_breaks(event))
		return event->kind == FLOW_GAP ? run_gap(state, event->cause) : break_stacks(state);
	if (event->kind == FLOW_CONTEXT) {
		state->context = event->context;
		state->images = NULL;
	} else if (event->kind == FLOW_EXCEPTION || event->kind == FLOW_EXCEPTION_RETURN) {
		state->continues = false;
	} else {
		return 0;
	}
	return callstack_builder_event(&state->builder, state->queue.source, event);
}

static int filter_ranges(void *ctx, const struct trace_source *source,
			 const struct instruction_range *ranges, size_t count)
{
	struct source_state *state = ctx;

	(void)source;
	return tracer_filter_ranges(&state->filter, ranges, count, state->queue.extra_cost);
}

static int filter_event(void *ctx, const struct trace_source *source,
			const struct flow_event *event)
{
	(void)source;
	return tracer_filter_event(&((struct source_state *)ctx)->filter, event);
}

static int stop_clock(struct source_state *state)
{
	state->clock_is_running = false;
	return cost_queue_flush_costless(&state->queue);
}

static int find_source(struct trace_reader *reader, const struct trace_source *source,
		       struct source_state **found)
{
	struct source_state **slot = &reader->sources[source->id % TRACE_ID_COUNT];
	enum cost_unit unit = reader->stacks->events->unit;
	int err = 0;

	if (unlikely(!*slot)) {
		bool fast =
			reader->stacks->events->sink->totals_only && !reader->options.no_fast_path;
		struct core *core;

		err = stacks_core(reader->stacks, reader->source_count++, &core);
		if (err)
			return err;
		*slot = calloc(1, sizeof(**slot));
		if (!*slot)
			return diag_no_memory(reader->stacks->events->diag);
		core->keeps_its_tasks = true;
		(*slot)->reader = reader;
		(*slot)->queue.next = (struct flow_sink){ filter_ranges, filter_event, *slot };
		(*slot)->filter.next =
			(struct tracer_filter_sink){ run_ranges, run_event, skip_range, *slot };
		tracer_filter_begin(&(*slot)->filter, &reader->buffer->dump, false);
		callstack_builder_init(&(*slot)->builder, core, &reader->blocks,
				       fast ? reader->graph : NULL);
	}
	(*slot)->queue.source = source;
	(*slot)->is_in_buffer = true;
	(*slot)->cost_comes_later = unit != UNIT_INSTRUCTIONS &&
				    (unit != UNIT_CYCLES || source->protocol->cycles_come_later);
	*found = *slot;
	return err;
}

static int on_ranges(void *ctx, const struct trace_source *source,
		     const struct instruction_range *ranges, size_t count)
{
	struct source_state *state;
	int err = find_source(ctx, source, &state);

	if (err)
		return err;
	return state->cost_comes_later ? cost_queue_ranges(&state->queue, ranges, count) :
					 filter_ranges(state, source, ranges, count);
}

/* The first cycle count or timestamp after a break includes time that was not traced. */
static int take_elapsed(struct source_state *state, uint64_t elapsed)
{
	bool usable = state->clock_is_running && state->queue.instructions;

	state->clock_is_running = true;
	state->was_measured |= usable;
	state->clock_moved |= usable && elapsed;
	if (usable)
		return cost_queue_flush(&state->queue, elapsed);
	stacks_skip(state->builder.stack.core, elapsed);
	return cost_queue_flush_costless(&state->queue);
}

static int take_timestamp(struct source_state *state, uint64_t ticks)
{
	state->clock_is_running &= core_clock_continues(&state->clock, ticks);
	return take_elapsed(state,
			    trace_clock_advance(&state->reader->clock, &state->clock, ticks));
}

static int on_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	struct trace_reader *reader = ctx;
	enum cost_unit unit = reader->stacks->events->unit;
	struct source_state *state;
	int err = find_source(reader, source, &state);

	if (err)
		return err;
	if (flow_event_breaks(event)) {
		err = stop_clock(state);
		return err ? err : filter_event(state, source, event);
	}
	switch (event->kind) {
	case FLOW_CYCLES:
		return unit == UNIT_CYCLES ? take_elapsed(state, event->value) : 0;
	case FLOW_TIMESTAMP:
		return unit == UNIT_TICKS || unit == UNIT_NANOSECONDS ?
			       take_timestamp(state, event->value) :
			       0;
	default:
		return state->cost_comes_later ? cost_queue_event(&state->queue, event) :
						 filter_event(state, source, event);
	}
}

struct flow_sink trace_reader_flow_sink(struct trace_reader *reader)
{
	return (struct flow_sink){ on_ranges, on_event, reader };
}

static bool all_sources(const struct trace_buffer *trace, bool (*have)(const struct trace_source *))
{
	for (size_t i = 0; i < trace->source_count; i++)
		if (trace_source_has_instructions(&trace->sources[i]) && !have(&trace->sources[i]))
			return false;
	return true;
}

static int choose_unit(struct trace_reader *reader, const struct trace_buffer *trace)
{
	struct events *events = reader->stacks->events;
	bool has_cycles = all_sources(trace, trace_source_counts_cycles);
	bool has_time = all_sources(trace, trace_source_has_timestamps);
	enum cost_unit unit = reader->options.unit;

	if (!unit && events->unit == UNIT_INSTRUCTIONS)
		return 0;
	if (!unit)
		unit = has_cycles ? UNIT_CYCLES : has_time ? UNIT_TICKS : UNIT_INSTRUCTIONS;
	if ((unit == UNIT_CYCLES && !has_cycles) || (unit == UNIT_TICKS && !has_time))
		return diag_fail(
			events->diag, ERR_EMPTY, "%s: the trace has no %s", events->capture,
			unit == UNIT_CYCLES ?
				"cycle counts; CONFIG_TRACE_ETM_CYCLE_ACCURATE=y records them" :
				"timestamps; CONFIG_TRACE_ETM_TIMESTAMPS=y records them");
	return events_set_unit(events, unit == UNIT_TICKS && reader->options.timestamp_hz ?
					       UNIT_NANOSECONDS :
					       unit);
}

/* Whether the firmware says that nothing ran between the last buffer and this one. */
static bool follows_last_buffer(const struct trace_reader *reader)
{
	const struct capture_buffer *buffer = reader->buffer;

	return buffer->dump.follows && !buffer->wrapped &&
	       buffer->dump.number == reader->dump_number + 1 &&
	       buffer->load_offset == reader->load_offset &&
	       buffer->build_id.size == reader->build_id.size &&
	       !memcmp(buffer->build_id.bytes, reader->build_id.bytes, buffer->build_id.size);
}

/* Keeps the stacks that the last buffer left open if this one goes on from there. */
static int join_buffers(struct trace_reader *reader)
{
	const struct capture_buffer *buffer = reader->buffer;
	bool follows = follows_last_buffer(reader), has_joined = false;
	int err = 0;

	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		struct source_state *state = reader->sources[id];

		/* A boot notice between the two has closed the stack. */
		bool joins = state && follows && tracer_filter_can_continue(&state->filter) &&
			     thread_stack_depth(&state->builder.stack) == state->open_depth;

		if (state)
			tracer_filter_begin(&state->filter, &buffer->dump, joins);
		if (state && !joins && !err)
			err = break_stacks(state);
		has_joined |= joins;
	}
	if (!err && !has_joined)
		err = forget_blocks(reader);
	if (!err && buffer->dump.follows && !follows && reader->dump_number)
		err = events_gap(reader->stacks->events, NULL,
				 (struct gap){ GAP_BETWEEN_DUMPS, buffer->line, 0 });
	reader->dump_number = buffer->dump.number;
	reader->build_id = buffer->build_id;
	reader->load_offset = buffer->load_offset;
	return err;
}

int trace_reader_begin(struct trace_reader *reader, const struct capture_buffer *buffer)
{
	int err = choose_unit(reader, &buffer->trace);
	struct source_state *state;

	reader->buffer = buffer;
	if (!err)
		err = join_buffers(reader);
	/* Cores are numbered as the capture lists them, whichever runs first. */
	for (size_t i = 0; !err && i < buffer->trace.source_count; i++) {
		const struct trace_source *source = &buffer->trace.sources[i];

		if (trace_source_has_instructions(source) && source->id != TRACE_ID_ANY)
			err = find_source(reader, source, &state);
	}
	return err;
}

int trace_reader_lose_start(struct trace_reader *reader)
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++) {
		struct source_state *state = reader->sources[id];

		if (state) {
			tracer_filter_begin(&state->filter, &reader->buffer->dump, false);
			err = break_stacks(state);
		}
	}
	return err;
}

static int end_source(struct source_state *state)
{
	const struct capture_buffer *buffer = state->reader->buffer;
	const struct trace_source *source = buffer->trace.sources;
	struct crash_site site;
	int err = stop_clock(state);

	if (!err)
		err = tracer_filter_end(&state->filter, &site);
	/* A dump has one source, and earlier dumps may have had others. */
	if (!err && buffer->dump.crash && state->is_in_buffer)
		err = trace_crash_report(&state->builder, source, buffer->images, &buffer->dump,
					 &site);
	state->is_in_buffer = false;
	state->images = NULL;
	state->context = (struct core_context){ 0 };
	if (err)
		return err;
	if (!buffer->dump.drain || !tracer_filter_can_continue(&state->filter)) {
		tracer_filter_begin(&state->filter, &buffer->dump, false);
		return break_stacks(state);
	}
	err = callstack_builder_flush(&state->builder);
	state->open_depth = thread_stack_depth(&state->builder.stack);
	return err;
}

int trace_reader_end(struct trace_reader *reader)
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++)
		if (reader->sources[id])
			err = end_source(reader->sources[id]);
	return err;
}

void trace_reader_write_notes(const struct trace_reader *reader)
{
	const struct events *events = reader->stacks->events;
	uint64_t costless = 0, counted = 0, stopped = 0, guessed = 0;

	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		if (reader->sources[id]) {
			costless += reader->sources[id]->queue.costless_instructions;
			stopped += reader->sources[id]->was_measured &&
				   !reader->sources[id]->clock_moved;
			counted += reader->sources[id]->builder.counts.ranges +
				   reader->sources[id]->builder.calls.ranges;
			guessed += reader->sources[id]->builder.guessed_switches;
		}
	}
	if (reader->options.notes_fast_path)
		diag_note(events->diag, "%s: the fast path counted %" PRIu64 " range%s",
			  events->capture, counted, plural(counted));
	if (guessed)
		diag_summary(
			events->diag,
			"%s: it is unknown which task resumed at %" PRIu64
			" task switch%s, where several waited at one address and no return told them apart; the one that had waited longest is charged",
			events->capture, guessed, guessed == 1 ? "" : "es");
	if (stopped)
		diag_summary(
			events->diag,
			"%s: the clock never moved on %" PRIu64
			" core%s, so all costs there are 0: is the %s counter running? --cost instructions needs none",
			events->capture, stopped, plural(stopped),
			events->unit == UNIT_CYCLES ? "cycle" : "timestamp");
	if (costless)
		diag_note(
			events->diag,
			"%s: no %s covers %" PRIu64
			" instruction%s at the edges of the trace, which cost nothing here; --cost instructions counts them",
			events->capture,
			events->unit == UNIT_CYCLES ? "cycle count" : "pair of timestamps",
			costless, plural(costless));
}
