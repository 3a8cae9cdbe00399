#include "view/timeline/timeline.h"

/* Viewers need thread IDs that are unique across processes, and differ from the process IDs. */
#define FIRST_CORE_THREAD  10
#define FIRST_TRACK_THREAD (FIRST_CORE_THREAD + CORES_MAX)
#define FIRST_STATE_THREAD (FIRST_TRACK_THREAD + 2 * TRACKS_MAX)

/* Tracer time below this is the normal cost of the hooks, and is not drawn. */
#define PAUSE_LEAST_NS 200000

struct timeline_track {
	const struct track *track; /* NULL until it has had a call */
	uint64_t latest;
};

/* A core's row shows which task or interrupt it ran. */
struct timeline_core {
	const struct core *core;
	const struct track *running; /* NULL before the first call, and after a gap */
	uint64_t since, until;
	uint64_t spent; /* by the running track, up to `until` */
	bool is_broken; /* time that passes before its next event was not traced */
};

struct timeline_span {
	char *name;
	const struct core *core;
	uint64_t id, start;
};

static const struct thread first_core = { GROUP_CORES, FIRST_CORE_THREAD };
static const struct thread stage_row = { GROUP_CORES, FIRST_CORE_THREAD - 1 };

static struct thread thread_of_track(const struct track *track)
{
	return (struct thread){ track->kind == TRACK_TASK ? GROUP_TASKS : GROUP_INTERRUPTS,
				FIRST_TRACK_THREAD + track->id };
}

static struct thread thread_of_core(const struct timeline *timeline,
				    const struct timeline_core *core)
{
	return (struct thread){ GROUP_CORES, FIRST_CORE_THREAD + (core - timeline->cores.items) };
}

static struct timeline_core *find_core(struct timeline *timeline, const struct core *core)
{
	for (size_t i = 0; i < timeline->cores.count; i++)
		if (timeline->cores.items[i].core == core)
			return &timeline->cores.items[i];
	if (!array_push(&timeline->cores, (struct timeline_core){ .core = core }))
		return NULL;
	return &timeline->cores.items[timeline->cores.count - 1];
}

static int end_running_slice(struct timeline *timeline, struct timeline_core *core)
{
	const struct track *track = core->running;

	core->running = NULL;
	if (!track || core->until == core->since)
		return 0;
	trace_event_open(&timeline->out, (struct trace_event){ 'X', "running", track->name },
			 thread_of_core(timeline, core), core->since);
	trace_event_duration(&timeline->out, core->until - core->since);
	return trace_event_close(&timeline->out);
}

/* A task may come to a core whose clock is a little behind, and must not go back in time. */
static int open_track_event(struct timeline *timeline, struct trace_event event,
			    const struct track *track, uint64_t time)
{
	if (!array_reserve(&timeline->tracks, (size_t)track->id + 1))
		return ERR_MEMORY;

	struct timeline_track *row = &timeline->tracks.items[track->id];

	row->track = track;
	row->latest = MAX(row->latest, time);
	trace_event_open(&timeline->out, event, thread_of_track(track), row->latest);
	return 0;
}

/* Sending a full ring takes long, and would otherwise look like the work of some function. */
static int show_pause(struct timeline *timeline, const struct timeline_core *core)
{
	uint64_t elapsed = core->core->now - core->until,
		 spent = core->running->spent - core->spent;
	int err = 0;

	if (timeline->out.events->unit != UNIT_NANOSECONDS || elapsed < spent + PAUSE_LEAST_NS)
		return 0;
	for (int end = 0; !err && end <= 1; end++) {
		err = open_track_event(timeline,
				       (struct trace_event){ "BE"[end], "pause", "[tracer]" },
				       core->running, core->until + (end ? elapsed - spent : 0));
		if (!err)
			err = trace_event_close(&timeline->out);
	}
	return err;
}

/* `was_traced` is false after a gap, whose time must not be drawn as any task's. */
static int note_running(struct timeline *timeline, const struct core *original, bool was_traced)
{
	struct timeline_core *core = find_core(timeline, original);
	uint64_t spent = original->current->spent;
	int err = 0;

	if (!core)
		return ERR_MEMORY;
	if (core->is_broken && core->until != original->now)
		was_traced = core->is_broken = false;
	if (was_traced && core->running) {
		err = show_pause(timeline, core);
		core->until = original->now;
	}
	if (!err && (core->running != original->current || core->until != original->now)) {
		err = end_running_slice(timeline, core);
		core->running = original->current;
		core->since = core->until = original->now;
	}
	core->spent = spent;
	return err;
}

static int write_stage_slice(struct timeline *timeline, const char *name, uint64_t start,
			     uint64_t end)
{
	timeline->has_stage_row = true;
	trace_event_open(&timeline->out, (struct trace_event){ 'X', "stage", name }, stage_row,
			 start);
	trace_event_duration(&timeline->out, end - start);
	return trace_event_close(&timeline->out);
}

static int end_stage(struct timeline *timeline)
{
	uint64_t start = timeline->stage.start,
		 untraced = MIN(timeline->stage.untraced_before, start);

	if (!timeline->stage.program || !timeline->out.events->catalog->has_stages)
		return 0;

	int err = untraced ? write_stage_slice(timeline, "[untraced]", start - untraced, start) : 0;

	return err ? err :
		     write_stage_slice(timeline, timeline->stage.program->name, start,
				       timeline->stage.end);
}

static inline int note_stage(struct timeline *timeline, const struct core *core)
{
	const struct events *events = timeline->out.events;
	int err = 0;

	if (unlikely(timeline->stage.run != events->stage_runs)) {
		err = end_stage(timeline);
		timeline->stage = (typeof(timeline->stage)){ events->stage, events->stage_runs,
							     core->now, 0, 0 };
	}
	timeline->stage.end = MAX(timeline->stage.end, core->now);
	return err;
}

static int add_untraced(struct timeline *timeline, const struct point *point)
{
	int err = note_stage(timeline, point->core);

	timeline->stage.untraced_before = point->untraced.duration;
	return err;
}

static int on_switched(void *ctx, const struct core *core)
{
	struct timeline *timeline = ctx;
	int err = note_running(timeline, core, true);

	if (err || !timeline->kernel.is_active)
		return err;
	return kernel_rows_switched(&timeline->kernel, core,
				    thread_of_core(timeline, find_core(timeline, core)));
}

/* With kernel events, a task is known to run although it has no open call. */
static int on_broken(void *ctx, const struct core *core)
{
	struct timeline *timeline = ctx;

	if (!timeline->kernel.is_active)
		return 0;

	int err = note_running(timeline, core, true);

	if (err)
		return err;
	find_core(timeline, core)->is_broken = true;
	return kernel_rows_cut(&timeline->kernel, core);
}

static int add_kernel_event(struct timeline *timeline, const struct point *point)
{
	int err = note_running(timeline, point->core, true);

	if (err)
		return err;

	struct timeline_core *core = find_core(timeline, point->core);

	core->is_broken = false;
	return kernel_rows_event(&timeline->kernel, point, thread_of_core(timeline, core));
}

static int open_frame_event(struct timeline *timeline, char phase, const struct stack_frame *frame)
{
	return open_track_event(timeline,
				(struct trace_event){ phase, "call", frame->function->name },
				frame->track, phase == 'B' ? frame->start : frame->end);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct timeline *timeline = ctx;
	bool follows_gap =
		!timeline->kernel.is_active && !frame->depth && frame->track->kind == TRACK_TASK;
	int err = timeline->out.events->unit ?
			  note_running(timeline, frame->track->core, !follows_gap) :
			  fail_without_time(timeline->out.events, "a timeline");

	if (!err)
		err = note_stage(timeline, frame->track->core);
	if (!err)
		err = open_frame_event(timeline, 'B', frame);
	if (err || !frame_data_reserve(&timeline->identified, frame))
		return err ? err : ERR_MEMORY;
	*frame_data(&timeline->identified, frame) = NULL;
	if (!frame->call)
		json_literal(trace_event_args(&timeline->out),
			     frame->resumed ? "continued" : "already running", "true");
	return trace_event_close(&timeline->out);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct timeline *timeline = ctx;
	int err = note_running(timeline, frame->track->core, true);

	timeline->stage.end = MAX(timeline->stage.end, frame->end);
	if (!err)
		err = open_frame_event(timeline, 'E', frame);
	if (err)
		return err;
	if (frame->returned)
		return trace_event_close(&timeline->out);
	json_literal(trace_event_args(&timeline->out), "no return seen", "true");

	const struct function *identified = *frame_data(&timeline->identified, frame);

	/* The slice's begin event is already written, so the name can only be an argument. */
	if (identified)
		json_string(&timeline->out.json, "function", identified->name);
	return trace_event_close(&timeline->out);
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	const struct timeline *timeline = ctx;

	(void)call, (void)count, (void)record;
	return timeline->out.events->unit ? 0 :
					    fail_without_time(timeline->out.events, "a timeline");
}

/* An instant event on a core's row or, with no core, across all rows. */
static int open_instant(struct timeline *timeline, const struct core *original,
			const char *category, const char *name)
{
	struct timeline_core *core = original ? find_core(timeline, original) : NULL;

	if (original && !core)
		return ERR_MEMORY;
	trace_event_open(&timeline->out, (struct trace_event){ 'i', category, name },
			 core ? thread_of_core(timeline, core) : first_core,
			 core ? original->now : timeline->out.latest);
	json_string(&timeline->out.json, "s", core ? "t" : "g");
	return 0;
}

/* Spans may overlap without nesting, which the format allows only of "async" events. */
static int write_span_event(struct timeline *timeline, char phase, const struct timeline_span *span,
			    uint64_t time)
{
	trace_event_open(&timeline->out, (struct trace_event){ phase, "span", span->name },
			 first_core, MAX(time, span->start));
	json_begin(&timeline->out.json, "id2", '{', JSON_INLINE);
	json_hex(&timeline->out.json, "local", span->id);
	return trace_event_close(&timeline->out);
}

static int begin_span(struct timeline *timeline, const struct core *core, const struct mark *mark)
{
	const struct timeline_span span = { strdup(mark->name), core, ++timeline->spans_begun,
					    core->now };

	if (span.name && array_push(&timeline->spans, span))
		return write_span_event(timeline, 'b', &span, span.start);
	free(span.name);
	return ERR_MEMORY;
}

static int end_span(struct timeline *timeline, size_t index, uint64_t time)
{
	struct timeline_span *span = &timeline->spans.items[index];
	int err = write_span_event(timeline, 'e', span, time);

	free(span->name);
	memmove(span, span + 1, (--timeline->spans.count - index) * sizeof(*span));
	return err;
}

static int add_mark(struct timeline *timeline, const struct core *core, const struct mark *mark)
{
	if (mark->kind == MARK_BEGIN && timeline->spans.count < TIMELINE_SPANS_MAX)
		return begin_span(timeline, core, mark);
	for (size_t i = timeline->spans.count; mark->kind == MARK_END && i--;)
		if (timeline->spans.items[i].core == core &&
		    !strcmp(timeline->spans.items[i].name, mark->name))
			return end_span(timeline, i, core->now);

	int err = open_instant(timeline, core, "mark", mark->name);

	if (!err && mark->kind != MARK_INSTANT)
		json_string(trace_event_args(&timeline->out), "span",
			    mark->kind == MARK_BEGIN ? "begins" :
						       "ends; its beginning was not seen");
	return err ? err : trace_event_close(&timeline->out);
}

static int add_gap(struct timeline *timeline, const struct core *original, const struct gap *gap)
{
	struct timeline_core *core = original ? find_core(timeline, original) : NULL;

	/* A capture without time must fail with no output, so write nothing yet. */
	if (!timeline->out.events->unit)
		return 0;

	int err = core && gap_cause_loses_data(gap->cause) ? on_broken(timeline, original) : 0;

	if (!err && core)
		err = end_running_slice(timeline, core);
	if (!err)
		err = open_instant(timeline, original, "gap", "gap");
	if (err)
		return err;
	json_string(trace_event_args(&timeline->out), "cause", gap_cause_text(gap->cause));
	if (gap->calls_lost)
		json_number(&timeline->out.json, "calls lost", gap->calls_lost);
	if (gap->line)
		json_number(&timeline->out.json, "line", gap->line);
	return trace_event_close(&timeline->out);
}

static int add_crash(struct timeline *timeline, const struct point *point)
{
	const struct crash *crash = &point->crash;
	const struct stack_frame *unknown = crash_unknown_frame(point);
	int err = open_instant(timeline, point->core, "crash", "crash");

	if (unknown)
		*frame_data(&timeline->identified, unknown) = crash->unknown_function;
	if (err)
		return err;
	json_string(trace_event_args(&timeline->out), "reason", crash->reason);
	if (crash->function)
		json_string(&timeline->out.json, "function", crash->function->name);
	for (size_t i = 0; i < crash->register_count; i++)
		json_hex(&timeline->out.json, crash->registers[i].name, crash->registers[i].value);
	return trace_event_close(&timeline->out);
}

static int on_point(void *ctx, const struct point *point)
{
	switch (point->kind) {
	case POINT_GAP:
		return add_gap(ctx, point->core, &point->gap);
	case POINT_MARK:
		return add_mark(ctx, point->core, &point->mark);
	case POINT_UNTRACED:
		return add_untraced(ctx, point);
	case POINT_KERNEL:
		return add_kernel_event(ctx, point);
	case POINT_CRASH:
		return add_crash(ctx, point);
	default:
		return 0;
	}
}

void timeline_init(struct timeline *timeline, FILE *file, const struct events *events)
{
	*timeline = (struct timeline){ .out = { .json = { .file = file, .compact = true },
						.events = events } };
	kernel_rows_init(&timeline->kernel, &timeline->out, FIRST_STATE_THREAD);
}

struct event_sink timeline_sink(struct timeline *timeline)
{
	return (struct event_sink){ .ctx = timeline,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .switched = on_switched,
				    .broken = on_broken,
				    .point = on_point };
}

/* Last of all, because a task may get its name late. */
static void write_row_names(struct timeline *timeline)
{
	char name[256];

	if (timeline->has_stage_row)
		trace_events_name_row(&timeline->out, stage_row, "stages", 0);
	for (size_t i = 0; i < timeline->cores.count; i++) {
		const struct timeline_core *core = &timeline->cores.items[i];

		snprintf(name, sizeof(name), "core %u", core->core->number);
		trace_events_name_row(&timeline->out, thread_of_core(timeline, core), name,
				      core->core->number);
	}
	for (size_t i = 0; i < timeline->tracks.capacity; i++) {
		const struct track *track = timeline->tracks.items[i].track;

		if (!track)
			continue;

		bool one_for_each_core =
			timeline->cores.count > 1 &&
			(track->kind == TRACK_INTERRUPT || track->key == TASK_MAIN);

		snprintf(name, sizeof(name), "%.200s (core %u)", track->name, track->core->number);
		trace_events_name_row(&timeline->out, thread_of_track(track),
				      one_for_each_core ? name : track->name, i);
	}
}

int timeline_finish(struct timeline *timeline)
{
	const struct events *events = timeline->out.events;
	int err = 0;

	if (!events->unit)
		return fail_without_time(events, "a timeline");
	if (!timeline->out.written)
		return diag_fail(events->diag, ERR_EMPTY, "%s: no calls to draw", events->capture);
	err = end_stage(timeline);
	while (!err && timeline->spans.count)
		err = end_span(timeline, timeline->spans.count - 1, timeline->out.latest);
	for (size_t i = 0; !err && i < timeline->cores.count; i++)
		err = end_running_slice(timeline, &timeline->cores.items[i]);
	if (err)
		return err;
	write_row_names(timeline);
	kernel_rows_write_names(&timeline->kernel);
	trace_events_end(&timeline->out);
	return 0;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->spans.count; i++)
		free(timeline->spans.items[i].name);
	free(timeline->spans.items);
	kernel_rows_free(&timeline->kernel);
	frame_data_free(&timeline->identified);
	free(timeline->tracks.items);
	free(timeline->cores.items);
}
