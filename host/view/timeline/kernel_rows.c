#include "view/timeline/kernel_rows.h"

#define LABEL_SIZE 256

struct state_row {
	bool is_drawn;
	uint64_t arrow; /* the ID of one that ends when the task next runs, or 0 */
};

static struct thread thread_of(const struct kernel_rows *rows, const struct runner *task)
{
	return (struct thread){ GROUP_STATES, rows->first_thread + task->index };
}

static int draw_state(struct kernel_rows *rows, const struct runner *task)
{
	char label[STATE_LABEL_SIZE];

	if (task->state == TASK_STATE_UNKNOWN || task->core->now <= task->since)
		return 0;
	rows->rows.items[task->index].is_drawn = true;
	trace_event_open(rows->out,
			 (struct trace_event){ 'X', "state", runner_state_label(task, label) },
			 thread_of(rows, task), task->since);
	trace_event_duration(rows->out, task->core->now - task->since);
	if (task->state == TASK_STATE_BLOCKED && task->holder)
		json_string(trace_event_args(rows->out), "held by", runner_name(task->holder));
	return trace_event_close(rows->out);
}

/* A viewer starts the arrow in the slice around `time`, and ends it at the next slice to begin. */
static int draw_arrow_end(struct kernel_rows *rows, char phase, uint64_t id, uint64_t time)
{
	trace_event_open(rows->out, (struct trace_event){ phase, "wake", "wakes" }, rows->core_row,
			 time);
	json_number(&rows->out->json, "id", id);
	return trace_event_close(rows->out);
}

/* A tick handler that is not traced ends delays and timeouts in the name of whichever task runs. */
static bool has_known_waker(const struct kernel_rows *rows, const struct runner *task)
{
	if (rows->by_untraced_interrupt)
		return false;
	return task->core->interrupts.count || task->wait_kind == WAIT_SUSPENDED ||
	       (task->object && task->object == rows->last_used);
}

static int on_state_change(void *ctx, const struct runner *task, enum task_state next)
{
	struct kernel_rows *rows = ctx;

	if (!array_reserve(&rows->rows, task->index + 1))
		return ERR_MEMORY;

	struct state_row *row = &rows->rows.items[task->index];
	uint64_t arrow = row->arrow;
	int err = draw_state(rows, task);

	row->arrow = 0;
	if (!err && arrow && next == TASK_STATE_RUNNING)
		return draw_arrow_end(rows, 'f', arrow, task->core->now);
	if (err || task->state != TASK_STATE_BLOCKED || next != TASK_STATE_READY ||
	    task == task->core->task || !has_known_waker(rows, task))
		return err;
	row->arrow = ++rows->arrows;
	return draw_arrow_end(rows, 's', row->arrow, task->core->now);
}

void kernel_rows_init(struct kernel_rows *rows, struct trace_events *out, size_t first_thread)
{
	*rows = (struct kernel_rows){
		.out = out,
		.first_thread = first_thread,
		.schedule = { .events = out->events,
			      .observer = on_state_change,
			      .observer_ctx = rows },
		.sink = schedule_sink(&rows->schedule),
	};
}

void kernel_rows_free(struct kernel_rows *rows)
{
	schedule_free(&rows->schedule);
	free(rows->rows.items);
}

int kernel_rows_switched(struct kernel_rows *rows, const struct core *core, struct thread core_row)
{
	rows->core_row = core_row;
	rows->last_used = NULL;
	return SINK_CALL(&rows->sink, switched, core);
}

int kernel_rows_cut(struct kernel_rows *rows, const struct core *core)
{
	rows->last_used = NULL;
	return rows->is_active ? SINK_CALL(&rows->sink, broken, core) : 0;
}

static int draw_counter(struct kernel_rows *rows, const struct point *point, const char *name,
			const char *quantity, int64_t value)
{
	char label[LABEL_SIZE];

	snprintf(label, sizeof(label), "%.200s%s", name, quantity);
	rows->has_counters = true;
	trace_event_open(rows->out, (struct trace_event){ 'C', "counter", label },
			 (struct thread){ GROUP_COUNTERS, GROUP_COUNTERS }, point->core->now);
	json_signed(trace_event_args(rows->out), "value", value);
	return trace_event_close(rows->out);
}

static bool repeats_priority(const struct schedule *schedule, const struct kernel_event *event)
{
	if (event->kind != KERNEL_TASK_PRIORITY ||
	    event->task->id >= schedule->by_track_id.capacity)
		return false;

	const struct runner *task = schedule->by_track_id.items[event->task->id];

	return task && task->has_priority && task->priority == event->priority;
}

int kernel_rows_event(struct kernel_rows *rows, const struct point *point, struct thread core_row)
{
	const struct kernel_event *event = &point->kernel;

	rows->is_active = true;
	rows->core_row = core_row;
	rows->by_untraced_interrupt = event->by_untraced_interrupt;

	bool is_repeat = repeats_priority(&rows->schedule, event);
	int err = SINK_CALL(&rows->sink, point, point);

	if (err || is_repeat)
		return err;
	switch (event->kind) {
	case KERNEL_OBJECT_GIVEN:
	case KERNEL_OBJECT_TAKEN:
		rows->last_used = event->object;
		return object_has_level(event->object) ?
			       draw_counter(rows, point, event->object->name, " level",
					    (int64_t)event->level) :
			       0;
	case KERNEL_TASK_CREATED:
	case KERNEL_TASK_PRIORITY:
	case KERNEL_TASK_INHERITED:
		return draw_counter(rows, point, event->task->name, " priority", event->priority);
	case KERNEL_ALLOCATED:
	case KERNEL_FREED:
		return draw_counter(rows, point, "heap", " bytes",
				    (int64_t)rows->schedule.heap.bytes);
	case KERNEL_VALUE:
		return draw_counter(rows, point, event->value.name, "", event->value.number);
	default:
		return 0;
	}
}

void kernel_rows_write_names(struct kernel_rows *rows)
{
	for (size_t i = 0; i < rows->rows.capacity; i++) {
		if (!rows->rows.items[i].is_drawn)
			continue;

		const struct runner *task = rows->schedule.runners.items[i];

		trace_events_name_row(rows->out, thread_of(rows, task), runner_name(task), i);
	}
	if (rows->has_counters)
		trace_events_name_group(rows->out,
					(struct thread){ GROUP_COUNTERS, GROUP_COUNTERS });
}
