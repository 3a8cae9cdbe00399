#include "decode/callstack/trace_reader.h"

#include <inttypes.h>

#include "base/util.h"
#include "decode/callstack/builder.h"
#include "decode/callstack/cost_queue.h"
#include "decode/callstack/trace_clock.h"

/* Damaged trace can start ranges anywhere. */
#define BLOCKS_MAX 400000

/* One trace source. */
struct source_state {
	struct trace_reader *reader;
	struct core_context context;
	const struct address_map *images;
	bool continues, in_window; /* for `continues` and `starts_window` in struct execution */

	bool cost_comes_later; /* ranges wait in `queue` for a cycle count or a timestamp */
	/* Whether the next count or timestamp measures from the last, with no break between. */
	bool clock_is_running;
	struct core_clock clock;
	bool was_measured, clock_moved; /* over instructions, between two counts or timestamps */
	struct cost_queue queue;
	struct callstack_builder builder;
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

static int run_ranges(void *ctx, const struct trace_source *source,
		      const struct instruction_range *ranges, size_t count)
{
	struct source_state *state = ctx;
	struct trace_reader *reader = state->reader;

	if (!state->images)
		state->images = capture_buffer_images(reader->buffer, source, &state->context);

	const struct execution execution = { ranges,
					     count,
					     state->images,
					     state->builder.stack.core,
					     state->continues,
					     !state->in_window,
					     state->queue.extra_cost };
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

static int run_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	struct source_state *state = ctx;

	if (event->kind == FLOW_CONTEXT) {
		state->context = event->context;
		state->images = NULL;
	} else if (event->kind == FLOW_EXCEPTION || event->kind == FLOW_EXCEPTION_RETURN) {
		state->continues = false;
	} else {
		return 0;
	}
	return callstack_builder_event(&state->builder, source, event);
}

static int break_source(struct source_state *state)
{
	int err = cost_queue_flush_costless(&state->queue);

	state->continues = state->in_window = state->clock_is_running = false;
	return err ? err : callstack_builder_break(&state->builder);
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
		(*slot)->queue.next = (struct flow_sink){ run_ranges, run_event, *slot };
		callstack_builder_init(&(*slot)->builder, core, &reader->blocks,
				       fast ? reader->graph : NULL);
	}
	(*slot)->queue.source = source;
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
					 run_ranges(state, source, ranges, count);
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

/* The flow decoder has already entered the gap in its source's ledger of losses. */
static int on_gap(struct source_state *state, enum gap_cause cause)
{
	struct trace_reader *reader = state->reader;
	const struct point point = { POINT_GAP, state->builder.stack.core,
				     .gap = { .cause = cause, .line = reader->buffer->line } };
	int err = break_source(state);

	return err ? err : events_point(reader->stacks->events, &point);
}

static int on_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	struct trace_reader *reader = ctx;
	enum cost_unit unit = reader->stacks->events->unit;
	struct source_state *state;
	int err = find_source(reader, source, &state);

	if (err)
		return err;
	switch (event->kind) {
	case FLOW_CYCLES:
		return unit == UNIT_CYCLES ? take_elapsed(state, event->value) : 0;
	case FLOW_TIMESTAMP:
		return unit == UNIT_TICKS || unit == UNIT_NANOSECONDS ?
			       take_timestamp(state, event->value) :
			       0;
	case FLOW_GAP:
		return on_gap(state, event->cause);
	case FLOW_TRACE_ON:
	case FLOW_UNKNOWN_PATH:
	case FLOW_TRANSACTION_FAIL:
		return break_source(state);
	default:
		return state->cost_comes_later ? cost_queue_event(&state->queue, event) :
						 run_event(state, source, event);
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

int trace_reader_begin(struct trace_reader *reader, const struct capture_buffer *buffer)
{
	int err = choose_unit(reader, &buffer->trace);
	struct source_state *state;

	reader->buffer = buffer;
	/* Cores are numbered as the capture lists them, whichever runs first. */
	for (size_t i = 0; !err && i < buffer->trace.source_count; i++) {
		const struct trace_source *source = &buffer->trace.sources[i];

		if (trace_source_has_instructions(source) && source->id != TRACE_ID_ANY)
			err = find_source(reader, source, &state);
	}
	return err;
}

int trace_reader_end(struct trace_reader *reader)
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++) {
		struct source_state *state = reader->sources[id];

		if (state) {
			err = break_source(state);
			state->images = NULL;
			state->context = (struct core_context){ 0 };
		}
	}
	return err ? err : forget_blocks(reader);
}

void trace_reader_write_notes(const struct trace_reader *reader)
{
	const struct events *events = reader->stacks->events;
	uint64_t costless = 0, counted = 0, stopped = 0;

	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		if (reader->sources[id]) {
			costless += reader->sources[id]->queue.costless_instructions;
			stopped += reader->sources[id]->was_measured &&
				   !reader->sources[id]->clock_moved;
			counted += reader->sources[id]->builder.counts.ranges;
		}
	}
	if (reader->options.notes_fast_path)
		diag_note(events->diag, "%s: the fast path counted %" PRIu64 " range%s",
			  events->capture, counted, plural(counted));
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
