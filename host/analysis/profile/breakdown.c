#include "analysis/profile/breakdown.h"

/* Makes a part the current one. NULL if memory ran out. */
static struct breakdown_part *find_part(struct breakdown *breakdown, const void *key,
					const char *name)
{
	size_t i = breakdown->current;

	if (i < breakdown->parts.count && breakdown->parts.items[i].key == key)
		return &breakdown->parts.items[i];
	for (i = 0; i < breakdown->parts.count && breakdown->parts.items[i].key != key;)
		i++;
	if (i == breakdown->parts.count &&
	    !array_push(&breakdown->parts, (struct breakdown_part){ .key = key, .name = name }))
		return NULL;
	breakdown->current = i;
	breakdown->has_time = false;
	return &breakdown->parts.items[i];
}

static struct breakdown_part *find_stage(struct breakdown *breakdown, const struct program *stage)
{
	struct breakdown_part *part = find_part(breakdown, stage, stage->name);

	if (part && (!part->runs || breakdown->run_number != breakdown->events->stage_runs)) {
		breakdown->run_number = breakdown->events->stage_runs;
		breakdown->has_time = false;
		part->runs++;
	}
	return part;
}

static void extend_run(struct breakdown *breakdown, struct breakdown_part *part, uint64_t now)
{
	if (!breakdown->has_time) {
		if (part->runs == 1 && !part->duration)
			part->start = now;
		breakdown->has_time = true;
		breakdown->end = now;
	} else if (now > breakdown->end) {
		part->duration += now - breakdown->end;
		breakdown->end = now;
	}
}

static int add_frame(struct breakdown *breakdown, const struct stack_frame *frame, bool is_leaving)
{
	struct breakdown_part *part =
		find_stage(breakdown, events_stage_of(breakdown->events, frame->function));

	if (!part)
		return ERR_MEMORY;
	extend_run(breakdown, part, is_leaving ? frame->end : frame->start);
	if (is_leaving) {
		part->calls += frame->calls;
		part->self += frame->self;
	}
	return 0;
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	return add_frame(ctx, frame, false);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	return add_frame(ctx, frame, true);
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct breakdown *breakdown = ctx;
	struct breakdown_part *part =
		find_stage(breakdown, events_stage_of(breakdown->events, call->callee));

	(void)record;
	if (!part)
		return ERR_MEMORY;
	part->calls += count;
	return 0;
}

static int on_point(void *ctx, const struct point *point)
{
	struct breakdown *breakdown = ctx;

	if (!point->core || !breakdown->events->stage)
		return 0;

	struct breakdown_part *part = find_stage(breakdown, breakdown->events->stage);

	if (!part)
		return ERR_MEMORY;
	extend_run(breakdown, part, point->core->now);
	if (point->kind == POINT_UNTRACED)
		part->untraced_before += point->untraced.duration;
	return 0;
}

struct event_sink breakdown_by_stage(struct breakdown *breakdown)
{
	return (struct event_sink){ .ctx = breakdown,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .point = on_point };
}

void breakdown_free(struct breakdown *breakdown)
{
	free(breakdown->parts.items);
}
