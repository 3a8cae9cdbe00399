/*
 * Stands in front of a view and lets through what was selected. The cost of a call that is left
 * out goes to the nearest caller that is kept. Calls that cross the ends of the time window are
 * cut.
 */
#pragma once

#include "analysis/filter/matcher.h"

struct filter {
	struct selection *selection;
	const struct events *source; /* from the decoders */
	struct events events;        /* to the view */
	struct stacks mirror;
	struct matcher matcher;
	FRAME_DATA(uint32_t) frame_matches; /* of the original frames */
	struct mirrored_core *latest;       /* the core of the last event */
	bool has_window, unit_checked, passed_any, saw_span, saw_counts;
	uint64_t end; /* the latest time on any core */
};

/* It must not move afterwards. Text records must come through nesting.h first. */
void filter_init(struct filter *filter, struct selection *selection, const struct events *source,
		 const struct event_sink *next);
struct event_sink filter_sink(struct filter *filter);
/* Call it between captures: --from and --to count from the start of each. */
void filter_next_capture(struct filter *filter);
/* Fails, with the reason, if nothing was selected. Notes patterns that matched nothing. */
int filter_finish(struct filter *filter);
void filter_free(struct filter *filter);
