#include "model/events.h"

const char *cost_unit_name(enum cost_unit unit)
{
	static const char *const names[] = {
		[UNIT_NONE] = "calls",    [UNIT_NANOSECONDS] = "ns",
		[UNIT_CYCLES] = "cycles", [UNIT_INSTRUCTIONS] = "instructions",
		[UNIT_TICKS] = "ticks",   [UNIT_SAMPLES] = "samples",
	};

	return names[unit];
}

void events_begin_capture(struct events *events, const char *name)
{
	events->stage = NULL;
	events->stage_runs++;
	events->earlier_gaps += losses_gap_count(&events->losses);
	events->capture = name;
	events->boots = 0;
	events->threshold = (struct threshold){ 0 };
	memset(&events->warned, 0, sizeof(events->warned));
	events->losses = (struct losses){ 0 };
}

void events_begin_stage(struct events *events, const struct program *stage)
{
	events->catalog->has_stages |= events->stage && events->stage != stage;
	events->stage = stage;
	events->stage_runs++;
}

int events_set_unit(struct events *events, enum cost_unit unit)
{
	if (events->unit != UNIT_NONE && events->unit != unit)
		return diag_fail(
			events->diag, ERR_FORMAT,
			"%s: its costs are in %s, and cannot be added to earlier ones in %s",
			events->capture, cost_unit_name(unit), cost_unit_name(events->unit));
	events->unit = unit;
	return 0;
}

int events_gap(struct events *events, const struct core *core, struct gap gap)
{
	losses_add(&events->losses, gap);
	events->stacks_were_cut |= core && gap_cause_hides_callers(gap.cause);
	return events_point(events, &(struct point){ POINT_GAP, core, .gap = gap });
}

int fail_without_order(const struct events *events, const char *needed_by)
{
	return diag_fail(
		events->diag, ERR_EMPTY,
		"%s: has only counts of calls, and %s needs their order; CONFIG_TRACE_RING=y, CONFIG_TRACE_TEXT=y or CONFIG_TRACE_ETM=y records it",
		events->capture, needed_by);
}

int fail_without_time(const struct events *events, const char *needed_by)
{
	return diag_fail(events->diag, ERR_EMPTY,
			 "%s: has calls without time, which %s needs; " HOW_TO_RECORD_TIME,
			 events->capture, needed_by);
}

int fail_with_only_samples(const struct events *events, const char *needed_by)
{
	return diag_fail(
		events->diag, ERR_EMPTY,
		"%s: %s cannot be made from PC samples, which miss what ran between them; 'fwtrace report' shows them",
		events->capture, needed_by);
}
