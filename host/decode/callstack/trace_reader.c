#include "decode/callstack/trace_reader.h"

#include <inttypes.h>

#include "base/util.h"
#include "decode/callstack/builder.h"
#include "decode/callstack/cost_queue.h"

/* Damaged trace can start ranges anywhere. */
#define BLOCKS_MAX 400000
/* Chains of calls multiply the steps between them. Past this many they are learnt anew. */
#define STEPS_MAX SMALLER_IF_FUZZING(65536, 64)

/* One trace source. */
struct lane {
	struct execution_reader *reader;
	struct core_context context;
	const struct address_map *images;
	bool continues, in_window;

	bool cost_comes_later;
	/* Whether the next count or timestamp measures from the last, with no break between. */
	bool clock_is_running;
	uint64_t last_time;
	struct cost_queue queue;
	struct follower follower;
};

struct execution_reader {
	struct stacks *stacks;
	struct execution_options options;
	const struct capture_buffer *buffer;
	bool follows_calls;
	struct lane *lanes[TRACE_ID_COUNT];
	unsigned int lane_count;
	uint64_t first_time;
	struct blocks blocks;
	struct lap_table lap_table;
};

int execution_new(struct stacks *stacks, const struct execution_options *options,
		  struct execution_reader **reader)
{
	const struct event_sink *sink = stacks->events->sink;

	*reader = calloc(1, sizeof(**reader));
	if (!*reader)
		return diag_no_memory(stacks->events->diag);
	(*reader)->stacks = stacks;
	(*reader)->options = *options;
	(*reader)->follows_calls = sink->enter || sink->leave || sink->counted;
	(*reader)->blocks.catalog = stacks->events->catalog;
	(*reader)->blocks.real_frames_only = options->real_frames_only;
	return 0;
}

void execution_free(struct execution_reader *reader)
{
	if (!reader)
		return;
	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		if (reader->lanes[id]) {
			cost_queue_free(&reader->lanes[id]->queue);
			frame_data_free(&reader->lanes[id]->follower.tasks.frames);
		}
		free(reader->lanes[id]);
	}
	lap_table_clear(&reader->lap_table);
	blocks_free(&reader->blocks);
	free(reader);
}

static int tell_followers(struct execution_reader *reader, int (*action)(struct follower *f))
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++)
		if (reader->lanes[id])
			err = action(&reader->lanes[id]->follower);
	return err;
}

static int forget_steps(struct execution_reader *reader)
{
	int err = tell_followers(reader, follower_settle_laps);

	if (!err) {
		lap_table_clear(&reader->lap_table);
		blocks_forget_steps(&reader->blocks);
	}
	return err;
}

static int forget_blocks(struct execution_reader *reader)
{
	int err = tell_followers(reader, follower_break);

	if (!err) {
		lap_table_clear(&reader->lap_table);
		blocks_forget(&reader->blocks);
	}
	return err;
}

static int run_ranges(void *ctx, const struct trace_source *source,
		      const struct instruction_range *ranges, size_t count)
{
	struct lane *lane = ctx;
	struct execution_reader *reader = lane->reader;

	if (!lane->images)
		lane->images = capture_buffer_images(reader->buffer, source, &lane->context);

	const struct execution execution = { ranges,          count,
					     lane->images,    lane->follower.core,
					     lane->continues, !lane->in_window };
	int err = SINK_CALL(reader->stacks->events->sink, executed, &execution);

	lane->continues = lane->in_window = true;
	if (err || !reader->follows_calls)
		return err;
	if (unlikely(HASH_COUNT(reader->blocks.all) > BLOCKS_MAX))
		err = forget_blocks(reader);
	else if (unlikely(HASH_COUNT(reader->lap_table.steps) > STEPS_MAX))
		err = forget_steps(reader);
	return err ? err : follower_ranges(&lane->follower, lane->images, ranges, count);
}

static int run_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	struct lane *lane = ctx;
	struct follower *follower = &lane->follower;

	switch (event->kind) {
	case FLOW_CONTEXT:
		lane->context = event->context;
		lane->images = NULL;
		return follower_context(follower, &event->context);
	case FLOW_EXCEPTION:
		lane->continues = false;
		return follower_exception(follower, source, event);
	case FLOW_EXCEPTION_RETURN:
		lane->continues = false;
		return follower_exception_return(follower);
	default:
		return 0;
	}
}

static int break_lane(struct lane *lane)
{
	int err = cost_queue_give_up(&lane->queue);

	lane->continues = lane->in_window = lane->clock_is_running = false;
	return err ? err : follower_break(&lane->follower);
}

static int find_lane(struct execution_reader *reader, const struct trace_source *source,
		     struct lane **found)
{
	struct lane **slot = &reader->lanes[source->id % TRACE_ID_COUNT];
	enum cost_unit unit = reader->stacks->events->unit;
	int err = 0;

	if (unlikely(!*slot)) {
		struct core *core;

		err = stacks_core(reader->stacks, reader->lane_count++, &core);
		if (err)
			return err;
		*slot = calloc(1, sizeof(**slot));
		if (!*slot)
			return diag_no_memory(reader->stacks->events->diag);
		core->keeps_its_tasks = true;
		(*slot)->reader = reader;
		(*slot)->queue.next = (struct flow_sink){ run_ranges, run_event, *slot };
		(*slot)->follower.core = core;
		if (reader->stacks->events->sink->totals_only)
			(*slot)->follower.laps.table = &reader->lap_table;
		(*slot)->follower.blocks = &reader->blocks;
		(*slot)->follower.cost_is_instructions = unit == UNIT_INSTRUCTIONS;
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
	struct lane *lane;
	int err = find_lane(ctx, source, &lane);

	if (err)
		return err;
	return lane->cost_comes_later ? cost_queue_ranges(&lane->queue, ranges, count) :
					run_ranges(lane, source, ranges, count);
}

/* The first measure after a break includes the time that was not traced. */
static int take_measure(struct lane *lane, uint64_t elapsed)
{
	bool usable = lane->clock_is_running && lane->queue.instructions;

	lane->clock_is_running = true;
	if (usable)
		return cost_queue_settle(&lane->queue, elapsed);
	stacks_skip(lane->follower.core, elapsed);
	return cost_queue_give_up(&lane->queue);
}

static int take_timestamp(struct lane *lane, uint64_t ticks)
{
	double hz = lane->reader->options.timestamp_hz;
	uint64_t time = hz ? (uint64_t)MIN((double)ticks * (1e9 / hz), 1e19) : ticks;
	struct execution_reader *reader = lane->reader;

	/* All cores count from the first timestamp of any, so that they line up. */
	if (!reader->first_time)
		reader->first_time = time;

	uint64_t before = lane->last_time ? lane->last_time : reader->first_time;

	lane->last_time = MAX(time, before);
	return take_measure(lane, lane->last_time - before);
}

/* The decoder has entered it in its source's ledger. */
static int on_gap(struct lane *lane, enum gap_cause cause)
{
	struct execution_reader *reader = lane->reader;
	const struct point point = { POINT_GAP, lane->follower.core,
				     .gap = { .cause = cause, .line = reader->buffer->line } };
	int err = break_lane(lane);

	return err ? err : events_point(reader->stacks->events, &point);
}

static int on_event(void *ctx, const struct trace_source *source, const struct flow_event *event)
{
	struct execution_reader *reader = ctx;
	enum cost_unit unit = reader->stacks->events->unit;
	struct lane *lane;
	int err = find_lane(reader, source, &lane);

	if (err)
		return err;
	switch (event->kind) {
	case FLOW_CYCLES:
		return unit == UNIT_CYCLES ? take_measure(lane, event->value) : 0;
	case FLOW_TIMESTAMP:
		return unit == UNIT_TICKS || unit == UNIT_NANOSECONDS ?
			       take_timestamp(lane, event->value) :
			       0;
	case FLOW_GAP:
		return on_gap(lane, event->cause);
	case FLOW_TRACE_ON:
	case FLOW_UNKNOWN_PATH:
	case FLOW_TRANSACTION_FAIL:
		return break_lane(lane);
	default:
		return lane->cost_comes_later ? cost_queue_event(&lane->queue, event) :
						run_event(lane, source, event);
	}
}

struct flow_sink execution_flow_sink(struct execution_reader *reader)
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

static int choose_unit(struct execution_reader *reader, const struct trace_buffer *trace)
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

int execution_begin(struct execution_reader *reader, const struct capture_buffer *buffer)
{
	int err = choose_unit(reader, &buffer->trace);
	struct lane *lane;

	reader->buffer = buffer;
	/* Cores are numbered as the capture lists them, whichever runs first. */
	for (size_t i = 0; !err && i < buffer->trace.source_count; i++) {
		const struct trace_source *source = &buffer->trace.sources[i];

		if (trace_source_has_instructions(source) && source->id != TRACE_ID_ANY)
			err = find_lane(reader, source, &lane);
	}
	return err;
}

int execution_end(struct execution_reader *reader)
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++) {
		struct lane *lane = reader->lanes[id];

		if (lane) {
			err = break_lane(lane);
			lane->images = NULL;
			lane->context = (struct core_context){ 0 };
		}
	}
	return err ? err : forget_blocks(reader);
}

void execution_note_doubts(const struct execution_reader *reader)
{
	const struct events *events = reader->stacks->events;
	uint64_t costless = 0;

	for (size_t id = 0; id < TRACE_ID_COUNT; id++)
		if (reader->lanes[id])
			costless += reader->lanes[id]->queue.costless_instructions;
	if (costless)
		diag_note(
			events->diag,
			"%s: no %s covers %" PRIu64
			" instruction%s at the edges of the trace, which cost nothing here; --cost instructions counts them",
			events->capture,
			events->unit == UNIT_CYCLES ? "cycle count" : "pair of timestamps",
			costless, plural(costless));
}
