#include "model/events.h"

#include <inttypes.h>
#include <stdio.h>

const char *cost_unit_name(enum cost_unit unit)
{
	static const char *const names[] = {
		[UNIT_NONE] = "calls",    [UNIT_NANOSECONDS] = "ns",
		[UNIT_CYCLES] = "cycles", [UNIT_INSTRUCTIONS] = "instructions",
		[UNIT_TICKS] = "ticks",
	};

	return names[unit];
}

void events_free(struct events *events)
{
	free(events->losses.items);
	memset(&events->losses, 0, sizeof(events->losses));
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

int events_gap(struct events *events, const struct gap *gap)
{
	size_t i = 0;

	events->gaps++;
	if (gap->reported)
		return SINK_CALL(events->sink, gap, gap);
	while (i < events->losses.count && strcmp(events->losses.items[i].first.cause, gap->cause))
		i++;
	if (i == events->losses.count &&
	    !array_push(&events->losses, (struct loss){ .first = *gap }))
		return diag_no_memory(events->diag);

	struct loss *loss = &events->losses.items[i];

	if (gap->lost)
		loss->first.lost_what = gap->lost_what;
	loss->gaps++;
	loss->lost += gap->lost;
	return SINK_CALL(events->sink, gap, gap);
}

void events_note_losses(const struct events *events)
{
	for (size_t i = 0; i < events->losses.count; i++) {
		const struct loss *loss = &events->losses.items[i];
		char place[40] = "", others[64] = "", lost[96] = "";

		if (loss->first.line)
			snprintf(place, sizeof(place), "line %" PRIu64 ": ", loss->first.line);
		if (loss->gaps > 1)
			snprintf(others, sizeof(others), ", and %" PRIu64 " more time%s",
				 loss->gaps - 1, plural(loss->gaps - 1));
		if (loss->lost)
			snprintf(lost, sizeof(lost), "; %" PRIu64 " %s%s lost", loss->lost,
				 loss->first.lost_what, plural(loss->lost));
		diag_note(events->diag, "%s: %s%s%s%s", events->capture, place, loss->first.cause,
			  others, lost);
	}
}
