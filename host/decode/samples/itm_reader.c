#include "decode/samples/itm_reader.h"

#include "decode/samples/sampler.h"
#include "decode/samples/variables.h"

#define THREAD_MODE          0
#define THREAD_MODE_FUNCTION "(thread mode)"

struct source_state {
	struct core *core;
	const struct address_map *images;
	/* The last one, which starts from 0 again after a break in the buffer. */
	uint64_t timestamp;
	/* The time is `ticks` at `hz`, after `earlier_ns` at other rates. With no `hz`, in ticks.
	 */
	uint64_t ticks;
	double hz, earlier_ns;
	/* Since the last gap, the core has resumed thread mode: every active handler is known. */
	bool knows_all_handlers;
	struct watched_variables variables;
};

struct itm_reader {
	struct stacks *stacks;
	bool counts_samples;
	bool follows_announced_hz;
	struct source_state sources[TRACE_ID_COUNT];
	unsigned int source_count;
	struct sampler sampler;
};

int itm_reader_new(struct stacks *stacks, const struct trace_reader_options *options,
		   bool counts_samples, uint32_t announced_hz, struct itm_reader **reader)
{
	double hz = options->timestamp_hz ? options->timestamp_hz : announced_hz;

	if (!(*reader = calloc(1, sizeof(**reader))))
		return diag_no_memory(stacks->events->diag);
	(*reader)->stacks = stacks;
	(*reader)->counts_samples = counts_samples;
	(*reader)->follows_announced_hz = announced_hz && !options->timestamp_hz;
	for (size_t id = 0; id < TRACE_ID_COUNT; id++)
		(*reader)->sources[id].hz = hz;
	(*reader)->sampler.blocks.catalog = stacks->events->catalog;
	(*reader)->sampler.blocks.real_frames_only = options->real_frames_only;
	return events_set_unit(stacks->events, counts_samples ? UNIT_SAMPLES :
					       hz             ? UNIT_NANOSECONDS :
								UNIT_TICKS);
}

void itm_reader_free(struct itm_reader *reader)
{
	if (!reader)
		return;
	for (size_t id = 0; id < TRACE_ID_COUNT; id++)
		watched_variables_free(&reader->sources[id].variables);
	sampler_free(&reader->sampler);
	free(reader);
}

/* A function with no code, in the program that ran. */
static int function_named(const struct source_state *state, const char *name,
			  struct function **function)
{
	struct catalog *catalog = state->core->stacks->events->catalog;
	const struct address_map *images = state->images;
	struct program *program;
	int err = catalog_program(catalog,
				  images->mappings.count ? images->mappings.items[0].image : NULL,
				  NULL, &program);

	return err ? err : catalog_function_named(catalog, program, name, function);
}

static int add_sample(struct itm_reader *reader, struct source_state *state,
		      const struct flow_event *event)
{
	struct function *function;

	if (event->kind == FLOW_SAMPLE)
		return sampler_add(&reader->sampler, state->core, state->images,
				   event->address & ~1ull, ISA_T32);

	int err = function_named(
		state, event->kind == FLOW_SAMPLE_ASLEEP ? ASLEEP_FUNCTION : PROHIBITED_FUNCTION,
		&function);

	return err ? err : sampler_add_without_pc(state->core, function);
}

static double elapsed_ns(const struct source_state *state)
{
	return state->earlier_ns + (double)state->ticks * 1e9 / state->hz;
}

void itm_reader_announce(struct itm_reader *reader, const struct trace_source *source,
			 const uint32_t words[FWTRACE_WIRE_SWO_WORDS])
{
	struct source_state *state = &reader->sources[source->id % TRACE_ID_COUNT];

	memcpy(state->variables.announced, words + FWTRACE_WIRE_SWO_WATCHED,
	       sizeof(state->variables.announced));
	if (reader->follows_announced_hz && words[FWTRACE_WIRE_SWO_CORE_HZ]) {
		state->earlier_ns = elapsed_ns(state);
		state->ticks = 0;
		state->hz = words[FWTRACE_WIRE_SWO_CORE_HZ];
	}
	/* It may name another image. */
	sampler_forget(&reader->sampler);
}

static void advance_time(struct source_state *state, uint64_t timestamp)
{
	state->ticks += timestamp - MIN(timestamp, state->timestamp);
	state->timestamp = timestamp;

	uint64_t now = state->hz ? (uint64_t)MIN(elapsed_ns(state), 1e19) : state->ticks;
	uint64_t elapsed = now - MIN(now, state->core->now);

	if (state->knows_all_handlers || state->core->interrupted.count)
		stacks_spend(state->core, elapsed);
	else
		stacks_skip(state->core, elapsed);
}

static bool is_track_of(const struct track *track, uint64_t number)
{
	return track->kind == TRACK_INTERRUPT && track->key == number;
}

static bool is_active(const struct core *core, uint64_t number)
{
	for (size_t i = 0; i < core->interrupted.count; i++)
		if (is_track_of(core->interrupted.items[i], number))
			return true;
	return is_track_of(core->current, number);
}

/* Leaves the handlers whose ends were lost, back to exception `number` or else to thread mode. */
static int unwind_to(struct core *core, uint64_t number)
{
	int err = 0;

	while (!err && core->interrupted.count && !is_track_of(core->current, number))
		err = stacks_resume(core);
	return err;
}

static int leave_handler(struct source_state *state, uint64_t number, bool returned)
{
	struct core *core = state->core;

	if (!is_active(core, number))
		return 0;

	int err = unwind_to(core, number);

	if (!err && returned)
		err = stacks_leave(core);
	return err ? err : stacks_resume(core);
}

/* Whatever runs, thread mode is beneath it. */
static int assume_thread_mode(const struct itm_reader *reader, struct source_state *state)
{
	struct function *function;

	if (reader->counts_samples || state->core->interrupted.count || stacks_top(state->core))
		return 0;

	int err = function_named(state, THREAD_MODE_FUNCTION, &function);

	return err ? err : stacks_assume(state->core, function);
}

/* The DWT does not say which function handles an exception, so the frame is named after that. */
static int enter_handler(const struct itm_reader *reader, struct source_state *state,
			 const struct trace_source *source, uint64_t number)
{
	char name[EXCEPTION_NAME_MAX], root[EXCEPTION_NAME_MAX + 2];
	struct call wanted = { 0 };
	const struct call *call;
	int err;

	snprintf(root, sizeof(root), "<%s>", exception_name(source, number, name));
	/* An exception cannot interrupt itself, so if it is active, its end was lost. */
	if ((err = leave_handler(state, number, false)) ||
	    (err = assume_thread_mode(reader, state)) ||
	    (err = stacks_interrupt(state->core, number, name)))
		return err;
	if (reader->counts_samples || (err = function_named(state, root, &wanted.caller)) ||
	    (err = function_named(state, name, &wanted.callee)) ||
	    (err = catalog_call(reader->stacks->events->catalog, &wanted, &call)))
		return err;
	return stacks_enter(state->core, call);
}

static int resume_handler(const struct itm_reader *reader, struct source_state *state,
			  const struct trace_source *source, uint64_t number)
{
	int err = unwind_to(state->core, number);

	if (err || is_track_of(state->core->current, number))
		return err;
	state->knows_all_handlers = number == THREAD_MODE;
	if (number == THREAD_MODE)
		return assume_thread_mode(reader, state);
	/* Its entry was not seen. Against time, a track that began now would look like a new run.
	 */
	return reader->counts_samples ? enter_handler(reader, state, source, number) : 0;
}

static int add_value(struct source_state *state, const struct trace_source *source,
		     const struct flow_event *event)
{
	struct kernel_event value = { .kind = KERNEL_VALUE, .value.number = (int64_t)event->value };

	if (watched_variables_name(&state->variables, source, state->images, &event->access,
				   &value.value.name))
		return diag_no_memory(state->core->stacks->events->diag);
	return event->access.size ? stacks_kernel_event(state->core, value) : 0;
}

/* The flow decoder has already entered the gap in its source's ledger of losses. */
static int add_gap(struct source_state *state, struct gap gap)
{
	int err = stacks_break(state->core);

	state->knows_all_handlers = false;
	if (gap.cause == GAP_WRAPPED || gap.cause == GAP_DAMAGED)
		state->timestamp = 0;
	return err ? err :
		     events_point(state->core->stacks->events,
				  &(struct point){ POINT_GAP, state->core, .gap = gap });
}

int itm_reader_event(struct itm_reader *reader, const struct capture_buffer *buffer,
		     const struct address_map *images, const struct trace_source *source,
		     const struct flow_event *event)
{
	struct source_state *state = &reader->sources[source->id % TRACE_ID_COUNT];
	int err =
		state->core ? 0 : stacks_core(reader->stacks, reader->source_count++, &state->core);

	/* An event whose timestamp was lost would be drawn too early. */
	if (err || (event->is_undated && !reader->counts_samples))
		return err;
	state->images = images;
	switch (event->kind) {
	case FLOW_GAP:
		return add_gap(state, (struct gap){ .cause = event->cause, .line = buffer->line });
	case FLOW_LOCAL_TIMESTAMP:
		if (!reader->counts_samples)
			advance_time(state, event->value);
		return 0;
	case FLOW_SAMPLE:
	case FLOW_SAMPLE_ASLEEP:
	case FLOW_SAMPLE_PROHIBITED:
		return reader->counts_samples ? add_sample(reader, state, event) : 0;
	case FLOW_HANDLER_ENTERED:
		return event->value == THREAD_MODE ?
			       0 :
			       enter_handler(reader, state, source, event->value);
	case FLOW_HANDLER_LEFT:
		return leave_handler(state, event->value, true);
	case FLOW_HANDLER_RESUMED:
		return resume_handler(reader, state, source, event->value);
	case FLOW_DATA_ACCESS:
		return reader->counts_samples ? 0 : add_value(state, source, event);
	default:
		return 0;
	}
}

int itm_reader_end(struct itm_reader *reader)
{
	int err = 0;

	for (size_t id = 0; !err && id < TRACE_ID_COUNT; id++) {
		struct source_state *state = &reader->sources[id];

		state->timestamp = 0;
		state->knows_all_handlers = false;
		if (state->core)
			err = stacks_break(state->core);
	}
	sampler_forget(&reader->sampler);
	return err;
}
