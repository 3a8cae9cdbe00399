/* The installed interface. It copies from the pipeline's structs, which are then free to change. */
#include "pipeline/api/reader.h"

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "pipeline/pipeline.h"

struct reader {
	struct fwtrace_listener listener;
	bool stopped;
	uint64_t gaps; /* passed to the listener */
	struct diag diag;
	struct address_map images;
	struct profile profile;
	struct event_sink profiler;
	struct pipeline pipeline;
};

/* Calls the listener. If that asks to stop, any error code stops the pipeline; `stopped` records
 * why. */
#define NOTIFY(reader, callback, ...)                            \
	(SINK_CALL(&(reader)->listener, callback, __VA_ARGS__) ? \
		 ((reader)->stopped = true, ERR_USAGE) :         \
		 0)

static struct fwtrace_function describe(const struct function *function)
{
	return (struct fwtrace_function){ function->id, function->name, function->declared.file,
					  function->declared.line };
}

static struct fwtrace_activation describe_frame(const struct stack_frame *frame)
{
	return (struct fwtrace_activation){ .function = describe(frame->function),
					    .core = frame->track->core->number,
					    .depth = frame->depth,
					    .track = frame->track->name,
					    .start = frame->start };
}

static int notify_call(struct reader *reader, const struct call *call, uint64_t count)
{
	const struct fwtrace_function caller = describe(call->caller),
				      callee = describe(call->callee);

	return NOTIFY(reader, call, &caller, &callee, count);
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct reader *reader = ctx;
	int err = SINK_CALL(&reader->profiler, counted, call, count, record);

	return err ? err : notify_call(reader, call, count);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct reader *reader = ctx;
	const struct fwtrace_activation activation = describe_frame(frame);
	int err = SINK_CALL(&reader->profiler, enter, frame);

	if (!err && frame->call)
		err = notify_call(reader, frame->call, 1);
	return err ? err : NOTIFY(reader, enter, &activation);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct reader *reader = ctx;
	struct fwtrace_activation activation = describe_frame(frame);
	int err = SINK_CALL(&reader->profiler, leave, frame);

	activation.end = frame->end;
	activation.self = frame->self;
	activation.total = frame->total;
	activation.returned = frame->returned;
	return err ? err : NOTIFY(reader, leave, &activation);
}

static int on_executed(void *ctx, const struct execution *execution)
{
	struct reader *reader = ctx;
	int err = 0;

	for (size_t i = 0; !err && i < execution->count; i++) {
		const struct instruction_range *range = &execution->ranges[i];

		err = NOTIFY(reader, executed, execution->core->number, range->start, range->end,
			     range->count);
	}
	return err;
}

static int on_point(void *ctx, const struct point *point)
{
	struct reader *reader = ctx;

	if (point->kind != POINT_GAP)
		return 0;
	reader->gaps++;
	return NOTIFY(reader, gap, gap_cause_text(point->gap.cause));
}

static int notify_totals(struct reader *reader)
{
	const struct profile *profile = &reader->profile;
	int err = profile_finish(&reader->profile, &reader->pipeline.events);

	for (size_t i = 0; !err && i < profile->functions.count; i++) {
		const struct function_cost *cost = &profile->functions.items[i];
		const struct fwtrace_totals totals = {
			describe(profile->catalog->functions.items[i]), cost->calls, cost->self,
			cost->total
		};

		if (cost->seen)
			err = NOTIFY(reader, totals, &totals);
	}
	return err;
}

static int add_image(struct reader *reader, const struct fwtrace_image *image)
{
	struct mapping mapping = { .offset = image->offset, .offset_given = image->offset };
	struct input input;
	int err;

	if (!image->is_symbol_table) {
		err = image_open_elf(image->path, &reader->diag, &mapping.image);
	} else if (!(err = input_open(&input, image->path, &reader->diag))) {
		err = image_read_symbols(&input, &mapping.image);
		input_close(&input);
	}
	if (!err && (err = address_map_add(&reader->images, mapping)))
		image_close(mapping.image);
	return err;
}

static int apply_options(struct reader *reader, const struct fwtrace_options *options,
			 struct capture_options *capture)
{
	int err = 0;

	capture->images = &reader->images;
	capture->threads = options->threads;
	if (options->core && !(capture->cpu_model = cpu_model_find(options->core)))
		return diag_fail(&reader->diag, ERR_USAGE, "no core is called '%s'", options->core);
	for (size_t i = 0; i < options->register_count; i++) {
		struct register_setting setting = { .value = options->registers[i].value };

		snprintf(setting.name, sizeof(setting.name), "%s", options->registers[i].name);
		if (!array_push(&capture->registers, setting))
			return ERR_MEMORY;
	}
	for (size_t i = 0; !err && i < options->image_count; i++)
		err = add_image(reader, &options->images[i]);
	return err;
}

static int run(struct reader *reader, const char *path, const struct fwtrace_options *options)
{
	const struct event_sink sink = {
		.ctx = reader,
		.counted = on_counted,
		.enter = on_enter,
		.leave = on_leave,
		.executed = reader->listener.executed ? on_executed : NULL,
		.point = on_point,
	};
	struct pipeline_options settings = {
		.refuses_samples = "a list of calls",
		.source = options->use == FWTRACE_USE_RECORDS ? SOURCE_RECORDS :
			  options->use == FWTRACE_USE_TRACE   ? SOURCE_TRACE :
								SOURCE_FIRST,
	};
	int err = apply_options(reader, options, &settings.capture);

	reader->profiler = profile_sink(&reader->profile);
	pipeline_init(&reader->pipeline, &settings, &sink, &reader->diag);
	if (!err)
		err = pipeline_run(&reader->pipeline, path);
	free(settings.capture.registers.items);
	return err ? err : notify_totals(reader);
}

static void release(struct reader *reader)
{
	profile_free(&reader->profile);
	pipeline_free(&reader->pipeline);
	for (size_t i = 0; i < reader->images.mappings.count; i++)
		image_close(reader->images.mappings.items[i].image);
	address_map_free(&reader->images);
}

enum fwtrace_status fwtrace_read(const char *path, const struct fwtrace_options *options,
				 const struct fwtrace_listener *listener,
				 struct fwtrace_result *result)
{
	static const struct fwtrace_options defaults;
	struct reader reader = { 0 };
	const struct pipeline *pipeline = &reader.pipeline;

	if (listener)
		reader.listener = *listener;
	reader.diag.note = reader.listener.note;
	reader.diag.ctx = reader.listener.ctx;

	int err = run(&reader, path, options ? options : &defaults);

	diag_note_left_out(&reader.diag);
	*result = (struct fwtrace_result){ .calls = pipeline->events.calls,
					   .instructions = pipeline->trace.totals.instructions,
					   .gaps = reader.gaps,
					   .unit = cost_unit_name(pipeline->events.unit) };
	if (err && !reader.stopped)
		snprintf(result->error, sizeof(result->error), "%s",
			 err == ERR_MEMORY ? "out of memory" : reader.diag.error);
	release(&reader);
	return reader.stopped ? FWTRACE_STOPPED : err ? FWTRACE_FAILED : FWTRACE_DONE;
}

const char *fwtrace_version(void)
{
	return FWTRACE_VERSION;
}
