#include "model/events.h"

#include <inttypes.h>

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

void events_note_once(struct events *events, bool *was_given, const char *text)
{
	if (!*was_given)
		diag_note(events->diag, "%s: %s", events->capture, text);
	*was_given = true;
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

void events_note_threshold(const struct events *events)
{
	const struct threshold *threshold = &events->threshold;
	const char *effect = "their time is in their callers' self time";

	if (!threshold->ns)
		return;
	if (threshold->summed_calls && !events->sink->short_calls)
		effect =
			"their time is in their callers' self time here, but `report` and `diff` with no filter count them";
	else if (threshold->summed_calls)
		effect = "they are counted here, from the firmware's totals";
	diag_note(events->diag,
		  "%s: the firmware kept only calls of at least %" PRIu32 " ns, which hid %" PRIu64
		  " call%s; %s",
		  events->capture, threshold->ns, threshold->hidden_calls,
		  plural(threshold->hidden_calls), effect);
	if (threshold->summed_calls && threshold->summed_calls < threshold->hidden_calls)
		diag_note(
			events->diag,
			"%s: the firmware's totals cover only %" PRIu64
			" of those calls, so self times may be wrong; fwtrace_flush() sends the rest",
			events->capture, threshold->summed_calls);
}
