/* The installed interface. It copies from the pipeline's structs, which are then free to change. */
#include "pipeline/api/reader.h"

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "pipeline/pipeline.h"

struct reading {
	struct fwtrace_listener listener;
	bool stopped;
	uint64_t gaps; /* that the listener was told of */
	struct diag diag;
	struct address_map images;
	struct profile profile;
	struct event_sink profiler;
	struct pipeline pipeline;
};

/* Calls the listener. Any library error will stop the pipeline; `stopped` tells why it did. */
#define TELL(reading, callback, ...)                              \
	(SINK_CALL(&(reading)->listener, callback, __VA_ARGS__) ? \
		 ((reading)->stopped = true, ERR_USAGE) :         \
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

static int tell_call(struct reading *reading, const struct call *call, uint64_t count)
{
	const struct fwtrace_function caller = describe(call->caller),
				      callee = describe(call->callee);

	return TELL(reading, call, &caller, &callee, count);
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct reading *reading = ctx;
	int err = SINK_CALL(&reading->profiler, counted, call, count, record);

	return err ? err : tell_call(reading, call, count);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct reading *reading = ctx;
	const struct fwtrace_activation activation = describe_frame(frame);
	int err = SINK_CALL(&reading->profiler, enter, frame);

	if (!err && frame->call)
		err = tell_call(reading, frame->call, 1);
	return err ? err : TELL(reading, enter, &activation);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct reading *reading = ctx;
	struct fwtrace_activation activation = describe_frame(frame);
	int err = SINK_CALL(&reading->profiler, leave, frame);

	activation.end = frame->end;
	activation.self = frame->self;
	activation.total = frame->total;
	activation.returned = frame->returned;
	return err ? err : TELL(reading, leave, &activation);
}

static int on_executed(void *ctx, const struct execution *execution)
{
	struct reading *reading = ctx;
	int err = 0;

	for (size_t i = 0; !err && i < execution->count; i++) {
		const struct instruction_range *range = &execution->ranges[i];

		err = TELL(reading, executed, execution->core->number, range->start, range->end,
			   range->count);
	}
	return err;
}

static int on_point(void *ctx, const struct point *point)
{
	struct reading *reading = ctx;

	if (point->kind != POINT_GAP)
		return 0;
	reading->gaps++;
	return TELL(reading, gap, gap_cause_text(point->gap.cause));
}

static int tell_totals(struct reading *reading)
{
	const struct profile *profile = &reading->profile;
	int err = profile_finish(&reading->profile, &reading->pipeline.events);

	for (size_t i = 0; !err && i < profile->functions.count; i++) {
		const struct function_cost *cost = &profile->functions.items[i];
		const struct fwtrace_totals totals = {
			describe(profile->catalog->functions.items[i]), cost->calls, cost->self,
			cost->total
		};

		if (cost->seen)
			err = TELL(reading, totals, &totals);
	}
	return err;
}

static int add_image(struct reading *reading, const struct fwtrace_image *image)
{
	struct mapping mapping = { .offset = image->offset, .offset_given = image->offset };
	struct input input;
	int err;

	if (!image->is_symbol_table) {
		err = image_open_elf(image->path, &reading->diag, &mapping.image);
	} else if (!(err = input_open(&input, image->path, &reading->diag))) {
		err = image_read_symbols(&input, &mapping.image);
		input_close(&input);
	}
	if (!err && (err = address_map_add(&reading->images, mapping)))
		image_close(mapping.image);
	return err;
}

static int apply_options(struct reading *reading, const struct fwtrace_options *options,
			 struct capture_options *capture)
{
	int err = 0;

	capture->images = &reading->images;
	capture->threads = options->threads;
	if (options->core && !(capture->cpu_model = cpu_model_find(options->core)))
		return diag_fail(&reading->diag, ERR_USAGE, "no core is called '%s'",
				 options->core);
	for (size_t i = 0; i < options->register_count; i++) {
		struct register_setting setting = { .value = options->registers[i].value };

		snprintf(setting.name, sizeof(setting.name), "%s", options->registers[i].name);
		if (!array_push(&capture->registers, setting))
			return ERR_MEMORY;
	}
	for (size_t i = 0; !err && i < options->image_count; i++)
		err = add_image(reading, &options->images[i]);
	return err;
}

static int run(struct reading *reading, const char *path, const struct fwtrace_options *options)
{
	const struct event_sink sink = {
		.ctx = reading,
		.counted = on_counted,
		.enter = on_enter,
		.leave = on_leave,
		.executed = reading->listener.executed ? on_executed : NULL,
		.point = on_point,
	};
	struct pipeline_options settings = {
		.source = options->use == FWTRACE_USE_RECORDS ? SOURCE_RECORDS :
			  options->use == FWTRACE_USE_TRACE   ? SOURCE_TRACE :
								SOURCE_FIRST,
	};
	int err = apply_options(reading, options, &settings.capture);

	reading->profiler = profile_sink(&reading->profile);
	pipeline_init(&reading->pipeline, &settings, &sink, &reading->diag);
	if (!err)
		err = pipeline_run(&reading->pipeline, path);
	free(settings.capture.registers.items);
	return err ? err : tell_totals(reading);
}

static void release(struct reading *reading)
{
	profile_free(&reading->profile);
	pipeline_free(&reading->pipeline);
	for (size_t i = 0; i < reading->images.mappings.count; i++)
		image_close(reading->images.mappings.items[i].image);
	address_map_free(&reading->images);
}

enum fwtrace_status fwtrace_read(const char *path, const struct fwtrace_options *options,
				 const struct fwtrace_listener *listener,
				 struct fwtrace_result *result)
{
	static const struct fwtrace_options defaults;
	struct reading reading = { 0 };
	const struct pipeline *pipeline = &reading.pipeline;

	if (listener)
		reading.listener = *listener;
	reading.diag.note = reading.listener.note;
	reading.diag.ctx = reading.listener.ctx;

	int err = run(&reading, path, options ? options : &defaults);

	*result = (struct fwtrace_result){ .calls = pipeline->events.calls,
					   .instructions = pipeline->trace.totals.instructions,
					   .gaps = reading.gaps,
					   .unit = cost_unit_name(pipeline->events.unit) };
	if (err && !reading.stopped)
		snprintf(result->error, sizeof(result->error), "%s",
			 err == ERR_MEMORY ? "out of memory" : reading.diag.error);
	release(&reading);
	return reading.stopped ? FWTRACE_STOPPED : err ? FWTRACE_FAILED : FWTRACE_DONE;
}

const char *fwtrace_version(void)
{
	return FWTRACE_VERSION;
}
