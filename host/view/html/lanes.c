#include "view/html/lanes.h"

#include "view/html/load.h"

/* About 25,000 slices. */
#define SLICE_BLOCKS 192

/* The script has the same numbers. */
enum slice_kind {
	SLICE_RUNNING,
	SLICE_READY,
	SLICE_WAITING, /* for a kernel object */
	SLICE_DELAYED, /* or suspended */
	SLICE_UNFINISHED,
};

/* One member is set. */
struct lane_owner {
	const struct program *stage;
	const struct runner *runner;
	const struct span_totals *span;
};

struct lane {
	struct lane_owner owner;
	struct load load;
};

struct open_run {
	const struct schedule_core *core;
	const struct runner *runner;
	uint64_t from, to;
};

/* Its index, or -1 if it has no lane. */
static int find_lane(struct lanes *lanes, struct lane_owner owner)
{
	for (size_t i = 0; i < lanes->list.count; i++)
		if (!memcmp(&lanes->list.items[i]->owner, &owner, sizeof(owner)))
			return (int)i;
	if (lanes->list.count == LANES_MAX) {
		lanes->is_incomplete = true;
		return -1;
	}

	struct lane *lane = array_push_new(&lanes->list);

	lanes->ran_out_of_memory |= !lane;
	if (!lane)
		return -1;
	lane->owner = owner;
	return (int)lanes->list.count - 1;
}

static void add_slice(struct lanes *lanes, struct lane_owner owner, struct excerpt_item slice)
{
	if (slice.from >= slice.to ||
	    (owner.runner && !schedule_view_shows(lanes->view, owner.runner)))
		return;

	int index = find_lane(lanes, owner);

	if (index < 0)
		return;
	slice.lane = index;
	if (slice.kind == SLICE_RUNNING || slice.kind == SLICE_UNFINISHED)
		load_add(&lanes->list.items[index]->load, slice.from, slice.to);
	lanes->ran_out_of_memory |= !excerpt_add(&lanes->slices, slice);
}

static void close_run(struct lanes *lanes, const struct open_run *run)
{
	add_slice(lanes, (struct lane_owner){ .runner = run->runner },
		  (struct excerpt_item){ .from = run->from, .to = run->to });
}

static void on_run(void *ctx, const struct schedule_core *core, const struct runner *runner,
		   uint64_t start)
{
	struct lanes *lanes = ctx;
	const struct open_run next = { core, runner, start, core->now };

	for (size_t i = 0; i < lanes->open_runs.count; i++) {
		struct open_run *run = &lanes->open_runs.items[i];

		if (run->core != core)
			continue;
		if (run->runner == runner && run->to == start) {
			run->to = next.to;
		} else {
			close_run(lanes, run);
			*run = next;
		}
		return;
	}
	lanes->ran_out_of_memory |= !array_push(&lanes->open_runs, next);
}

static int on_state_change(void *ctx, const struct runner *task, enum task_state next)
{
	struct lanes *lanes = ctx;
	struct excerpt_item slice = { .from = task->since,
				      .to = task->core->now,
				      .kind = SLICE_READY };
	char buffer[STATE_LABEL_SIZE], label[2 * STATE_LABEL_SIZE] = "";

	(void)next;
	if (task->state != TASK_STATE_READY && task->state != TASK_STATE_BLOCKED)
		return 0;
	if (task->state == TASK_STATE_BLOCKED) {
		bool is_timed = task->wait_kind == WAIT_DELAY || task->wait_kind == WAIT_SUSPENDED;

		message_list(label, sizeof(label), "%s", runner_state_label(task, buffer));
		if (task->holder)
			message_list(label, sizeof(label), "held by %s", runner_name(task->holder));
		slice.kind = is_timed ? SLICE_DELAYED : SLICE_WAITING;
		slice.label = string_table_add(lanes->strings, label);
	}
	add_slice(lanes, (struct lane_owner){ .runner = task }, slice);
	return 0;
}

static void on_span(void *ctx, const struct span_totals *totals, const struct episode *span)
{
	add_slice(ctx, (struct lane_owner){ .span = totals },
		  (struct excerpt_item){ .from = span->start,
					 .to = span->start + span->duration,
					 .kind = span->is_cut ? SLICE_UNFINISHED : SLICE_RUNNING });
}

void lanes_init(struct lanes *lanes, struct schedule *schedule, const struct schedule_view *view,
		struct string_table *strings)
{
	*lanes = (struct lanes){ .view = view,
				 .strings = strings,
				 .slices.blocks_max = SLICE_BLOCKS };
	schedule->observer = on_state_change;
	schedule->run_observer = on_run;
	schedule->span_observer = on_span;
	schedule->observer_ctx = lanes;
}

static void close_stage_run(struct lanes *lanes)
{
	if (lanes->view->schedule->events->catalog->has_stages)
		add_slice(lanes, (struct lane_owner){ .stage = lanes->stage_run.program },
			  (struct excerpt_item){ .from = lanes->stage_run.from,
						 .to = lanes->stage_run.to });
}

void lanes_follow_stages(struct lanes *lanes, const struct breakdown *stages)
{
	if (!stages->has_time)
		return;

	const struct program *program = stages->parts.items[stages->current].key;

	if (program != lanes->stage_run.program || stages->run_number != lanes->stage_run.number) {
		close_stage_run(lanes);
		lanes->stage_run.program = program;
		lanes->stage_run.number = stages->run_number;
		lanes->stage_run.from = stages->end;
	}
	lanes->stage_run.to = stages->end;
}

void lanes_finish(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->open_runs.count; i++)
		close_run(lanes, &lanes->open_runs.items[i]);
	close_stage_run(lanes);
}

static void write_lane(const struct lane *lane, bool with_load, struct json *json)
{
	const struct lane_owner *owner = &lane->owner;

	json_begin(json, NULL, '{', JSON_INLINE);
	if (owner->runner) {
		json_word(json, "kind", runner_kind_name(owner->runner));
		json_string(json, "name", runner_name(owner->runner));
		json_number(json, "core", owner->runner->core->core->number);
		if (owner->runner->has_priority)
			json_signed(json, "priority", owner->runner->priority);
	} else {
		json_word(json, "kind", owner->stage ? "stage" : "span");
		json_string(json, "name", owner->stage ? owner->stage->name : owner->span->name);
	}
	if (with_load)
		load_write(&lane->load, json, "load");
	json_end(json);
}

void lanes_write(const struct lanes *lanes, struct json *json)
{
	json_begin(json, NULL, '{', JSON_LINES);
	json_literal(json, "incomplete", lanes->is_incomplete ? "true" : "false");
	json_begin(json, "list", '[', JSON_LINES);
	for (size_t i = 0; i < lanes->list.count; i++)
		write_lane(lanes->list.items[i], excerpt_has_holes(&lanes->slices), json);
	json_end(json);
	json_begin(json, "slices", '[', JSON_INLINE);
	for (size_t i = 0; i < lanes->slices.items.count; i++) {
		const struct excerpt_item *slice = &lanes->slices.items.items[i];

		json_begin(json, NULL, '[', JSON_INLINE);
		json_number(json, NULL, slice->lane);
		json_number(json, NULL, slice->from);
		json_number(json, NULL, slice->to - slice->from);
		json_number(json, NULL, slice->kind);
		json_number(json, NULL, slice->label);
		json_end(json);
	}
	json_end(json);
	excerpt_write_holes(&lanes->slices, json);
	json_end(json);
}

void lanes_free(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->list.count; i++)
		free(lanes->list.items[i]);
	free(lanes->list.items);
	free(lanes->open_runs.items);
	excerpt_free(&lanes->slices);
}
