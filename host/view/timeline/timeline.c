#include "view/timeline/timeline.h"

#include <inttypes.h>

#include "base/quote.h"
#include "filter/nesting.h"

/* The format groups threads into processes. Tasks may change cores, so cores cannot be those. */
enum group {
	GROUP_CORES = 1,
	GROUP_TASKS,
	GROUP_INTERRUPTS,
};

/* Viewers take thread IDs to be unique across processes, and one equal to its process's as special.
 */
#define FIRST_CORE_THREAD  10
#define FIRST_TRACK_THREAD (FIRST_CORE_THREAD + CORES_MAX)

/* Shorter times that are charged to nobody are the hooks' own, and would only be clutter. */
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
};

struct timeline_span {
	char *name;
	const struct core *core;
	uint64_t id, start;
};

struct thread {
	enum group group;
	size_t id;
};

static const struct thread first_core = { GROUP_CORES, FIRST_CORE_THREAD };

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

/* The format has only microseconds, so any unit that is not time is drawn as one of those. */
static void write_time(const struct timeline *timeline, const char *key, uint64_t time)
{
	if (timeline->events->unit == UNIT_NANOSECONDS)
		fprintf(timeline->file, ",\"%s\":%" PRIu64 ".%03u", key, time / 1000,
			(unsigned int)(time % 1000));
	else
		fprintf(timeline->file, ",\"%s\":%" PRIu64, key, time);
}

static void write_string(const struct timeline *timeline, const char *key, const char *value)
{
	fprintf(timeline->file, ",\"%s\":", key);
	quote_json(timeline->file, value);
}

/* The format lets some events go without a category or a name, but not every viewer does. */
struct event {
	char phase;
	const char *category, *name;
};

static void open_event(struct timeline *timeline, struct event event, struct thread thread,
		       uint64_t time)
{
	fprintf(timeline->file, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%zu,\"cat\":\"%s\"",
		timeline->written++ ? "," : "{\"traceEvents\":[", event.phase, thread.group,
		thread.id, event.category);
	write_time(timeline, "ts", time);
	write_string(timeline, "name", event.name);
	timeline->latest = MAX(timeline->latest, time);
}

static int close_event(const struct timeline *timeline, const char *rest)
{
	fputs(rest, timeline->file);
	fputc('}', timeline->file);
	return ferror(timeline->file) ? ERR_IO : 0;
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

static int end_run(struct timeline *timeline, struct timeline_core *core)
{
	const struct track *track = core->running;

	core->running = NULL;
	if (!track || core->until == core->since)
		return 0;
	open_event(timeline, (struct event){ 'X', "running", track->name },
		   thread_of_core(timeline, core), core->since);
	write_time(timeline, "dur", core->until - core->since);
	return close_event(timeline, "");
}

/* A task may come to a core whose clock is a little behind, and must not go back in time. */
static int open_track_event(struct timeline *timeline, struct event event,
			    const struct track *track, uint64_t time)
{
	if (!array_reserve(&timeline->tracks, (size_t)track->id + 1))
		return ERR_MEMORY;

	struct timeline_track *row = &timeline->tracks.items[track->id];

	row->track = track;
	row->latest = MAX(row->latest, time);
	open_event(timeline, event, thread_of_track(track), row->latest);
	return 0;
}

/* Sending a full ring takes long, and would otherwise look like the work of some function. */
static int show_pause(struct timeline *timeline, const struct timeline_core *core)
{
	uint64_t elapsed = core->core->now - core->until,
		 spent = core->running->spent - core->spent;
	int err = 0;

	if (timeline->events->unit != UNIT_NANOSECONDS || elapsed < spent + PAUSE_LEAST_NS)
		return 0;
	for (int end = 0; !err && end <= 1; end++) {
		err = open_track_event(timeline, (struct event){ "BE"[end], "pause", "[tracer]" },
				       core->running, core->until + (end ? elapsed - spent : 0));
		if (!err)
			err = close_event(timeline, "");
	}
	return err;
}

/* Whether the core was traced up to now matters: the time in a gap is no task's. */
static int note_running(struct timeline *timeline, const struct core *original, bool was_traced)
{
	struct timeline_core *core = find_core(timeline, original);
	uint64_t spent = original->current->spent;
	int err = 0;

	if (!core)
		return ERR_MEMORY;
	if (was_traced && core->running) {
		err = show_pause(timeline, core);
		core->until = original->now;
	}
	if (!err && (core->running != original->current || core->until != original->now)) {
		err = end_run(timeline, core);
		core->running = original->current;
		core->since = core->until = original->now;
	}
	core->spent = spent;
	return err;
}

static int on_switched(void *ctx, const struct core *core)
{
	return note_running(ctx, core, true);
}

static int open_frame_event(struct timeline *timeline, char phase, const struct frame *frame)
{
	return open_track_event(timeline, (struct event){ phase, "call", frame->function->name },
				frame->track, phase == 'B' ? frame->start : frame->end);
}

static int on_enter(void *ctx, struct frame *frame)
{
	struct timeline *timeline = ctx;
	bool comes_back = !frame->depth && frame->track->kind == TRACK_TASK;
	int err = timeline->events->unit ? note_running(timeline, frame->track->core, !comes_back) :
					   fail_without_time(timeline->events, "a timeline");

	if (!err)
		err = open_frame_event(timeline, 'B', frame);
	if (err)
		return err;
	return close_event(timeline, frame->call    ? "" :
				     frame->resumed ? ",\"args\":{\"continued\":true}" :
						      ",\"args\":{\"already running\":true}");
}

static int on_leave(void *ctx, struct frame *frame)
{
	struct timeline *timeline = ctx;
	int err = note_running(timeline, frame->track->core, true);

	if (!err)
		err = open_frame_event(timeline, 'E', frame);
	return err ? err :
		     close_event(timeline,
				 frame->returned ? "" : ",\"args\":{\"no return seen\":true}");
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct console_item *record)
{
	const struct timeline *timeline = ctx;

	(void)call, (void)count, (void)record;
	return timeline->events->unit ? 0 : fail_without_time(timeline->events, "a timeline");
}

/* On a core's row or, with none, across the whole picture. */
static int open_instant(struct timeline *timeline, const struct core *original,
			const char *category, const char *name)
{
	struct timeline_core *core = original ? find_core(timeline, original) : NULL;

	if (original && !core)
		return ERR_MEMORY;
	open_event(timeline, (struct event){ 'i', category, name },
		   core ? thread_of_core(timeline, core) : first_core,
		   core ? original->now : timeline->latest);
	write_string(timeline, "s", core ? "t" : "g");
	return 0;
}

/* Spans may overlap without nesting, which the format allows only of "async" events. */
static int write_span_edge(struct timeline *timeline, char phase, const struct timeline_span *span,
			   uint64_t time)
{
	open_event(timeline, (struct event){ phase, "span", span->name }, first_core,
		   MAX(time, span->start));
	fprintf(timeline->file, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", span->id);
	return close_event(timeline, "");
}

static int begin_span(struct timeline *timeline, const struct mark *mark)
{
	const struct timeline_span span = { strdup(mark->name), mark->core, ++timeline->spans_begun,
					    mark->core->now };

	if (span.name && array_push(&timeline->spans, span))
		return write_span_edge(timeline, 'b', &span, span.start);
	free(span.name);
	return ERR_MEMORY;
}

static int end_span(struct timeline *timeline, size_t index, uint64_t time)
{
	struct timeline_span *span = &timeline->spans.items[index];
	int err = write_span_edge(timeline, 'e', span, time);

	free(span->name);
	memmove(span, span + 1, (--timeline->spans.count - index) * sizeof(*span));
	return err;
}

static int on_mark(void *ctx, const struct mark *mark)
{
	static const char *const remarks[] = {
		[MARK_POINT] = "",
		[MARK_BEGIN] = ",\"args\":{\"span\":\"begins\"}",
		[MARK_END] = ",\"args\":{\"span\":\"ends; its beginning was not seen\"}",
	};
	struct timeline *timeline = ctx;

	if (mark->kind == MARK_BEGIN && timeline->spans.count < TIMELINE_SPANS_MAX)
		return begin_span(timeline, mark);
	for (size_t i = timeline->spans.count; mark->kind == MARK_END && i--;)
		if (timeline->spans.items[i].core == mark->core &&
		    !strcmp(timeline->spans.items[i].name, mark->name))
			return end_span(timeline, i, mark->core->now);

	int err = open_instant(timeline, mark->core, "mark", mark->name);

	return err ? err : close_event(timeline, remarks[mark->kind]);
}

static int on_gap(void *ctx, const struct gap *gap)
{
	struct timeline *timeline = ctx;
	struct timeline_core *core = gap->core ? find_core(timeline, gap->core) : NULL;

	/* It may turn out that there is no time, and then nothing should have been written. */
	if (!timeline->events->unit)
		return 0;

	int err = core ? end_run(timeline, core) : 0;

	if (!err)
		err = open_instant(timeline, gap->core, "gap", "gap");
	if (err)
		return err;
	fputs(",\"args\":{\"cause\":", timeline->file);
	quote_json(timeline->file, gap->cause);
	if (gap->lost)
		fprintf(timeline->file, ",\"%ss lost\":%" PRIu64, gap->lost_what, gap->lost);
	if (gap->line)
		fprintf(timeline->file, ",\"line\":%" PRIu64, gap->line);
	return close_event(timeline, "}");
}

static int on_crash(void *ctx, const struct crash *crash)
{
	struct timeline *timeline = ctx;
	int err = open_instant(timeline, crash->core, "crash", "crash");

	if (err)
		return err;
	fputs(",\"args\":{\"reason\":", timeline->file);
	quote_json(timeline->file, crash->reason);
	if (crash->function)
		write_string(timeline, "function", crash->function->name);
	for (size_t i = 0; i < crash->register_count; i++) {
		fputc(',', timeline->file);
		quote_json(timeline->file, crash->registers[i].name);
		fprintf(timeline->file, ":\"0x%" PRIx64 "\"", crash->registers[i].value);
	}
	return close_event(timeline, "}");
}

struct event_sink timeline_sink(struct timeline *timeline)
{
	return (struct event_sink){ .ctx = timeline,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .switched = on_switched,
				    .gap = on_gap,
				    .mark = on_mark,
				    .crash = on_crash };
}

static void write_title(struct timeline *timeline, bool of_group, struct thread thread,
			const char *name, size_t order)
{
	struct event event = { 'M', "__metadata", of_group ? "process_name" : "thread_name" };

	open_event(timeline, event, thread, 0);
	fputs(",\"args\":{\"name\":", timeline->file);
	quote_json(timeline->file, name);
	close_event(timeline, "}");
	event.name = of_group ? "process_sort_index" : "thread_sort_index";
	open_event(timeline, event, thread, 0);
	fprintf(timeline->file, ",\"args\":{\"sort_index\":%zu", order);
	close_event(timeline, "}");
}

static void write_group_title(struct timeline *timeline, struct thread member)
{
	static const char *const names[] = {
		[GROUP_CORES] = "Cores", [GROUP_TASKS] = "Tasks", [GROUP_INTERRUPTS] = "Interrupts"
	};
	const char *unit = cost_unit_name(timeline->events->unit);
	char name[64];

	snprintf(name, sizeof(name), "%s (1 us = 1 %.*s)", names[member.group],
		 (int)strlen(unit) - 1, unit);
	write_title(timeline, true, member,
		    timeline->events->unit == UNIT_NANOSECONDS ? names[member.group] : name,
		    member.group);
}

static void write_row_title(struct timeline *timeline, struct thread thread, const char *name,
			    size_t order, unsigned int *groups_named)
{
	if (!(*groups_named & 1u << thread.group))
		write_group_title(timeline, thread);
	*groups_named |= 1u << thread.group;
	write_title(timeline, false, thread, name, order);
}

/* Last of all, because a task may get its name late. */
static void write_titles(struct timeline *timeline)
{
	unsigned int groups_named = 0;
	char name[256];

	for (size_t i = 0; i < timeline->cores.count; i++) {
		const struct timeline_core *core = &timeline->cores.items[i];

		snprintf(name, sizeof(name), "core %u", core->core->number);
		write_row_title(timeline, thread_of_core(timeline, core), name, core->core->number,
				&groups_named);
	}
	for (size_t i = 0; i < timeline->tracks.capacity; i++) {
		const struct track *track = timeline->tracks.items[i].track;

		if (!track)
			continue;

		bool one_for_each_core =
			timeline->cores.count > 1 &&
			(track->kind == TRACK_INTERRUPT || track->key == TASK_MAIN);

		snprintf(name, sizeof(name), "%.200s (core %u)", track->name, track->core->number);
		write_row_title(timeline, thread_of_track(track),
				one_for_each_core ? name : track->name, i, &groups_named);
	}
}

int timeline_finish(struct timeline *timeline)
{
	const struct events *events = timeline->events;
	int err = 0;

	if (!events->unit)
		return fail_without_time(events, "a timeline");
	if (!timeline->written)
		return diag_fail(events->diag, ERR_EMPTY, "%s: no calls to draw", events->capture);
	while (!err && timeline->spans.count)
		err = end_span(timeline, timeline->spans.count - 1, timeline->latest);
	for (size_t i = 0; !err && i < timeline->cores.count; i++)
		err = end_run(timeline, &timeline->cores.items[i]);
	if (err)
		return err;
	write_titles(timeline);
	fprintf(timeline->file,
		"\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"version\":\"fwtrace %s\",\"unit\":\"%s\"}}\n",
		FWTRACE_VERSION, cost_unit_name(events->unit));
	return 0;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->spans.count; i++)
		free(timeline->spans.items[i].name);
	free(timeline->spans.items);
	free(timeline->tracks.items);
	free(timeline->cores.items);
}
