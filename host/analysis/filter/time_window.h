/* Advances the mirror's clocks with the originals, inside the selected time window. */
#pragma once

#include "analysis/filter/filter.h"
#include "analysis/filter/mirror.h"

static inline uint32_t filter_match_of(const struct filter *filter,
				       const struct stack_frame *original)
{
	return *frame_data(&filter->frame_matches, original);
}

enum sync_reason {
	SYNC_AT_ENTRY, /* the top frame is new, and the time that has passed is not its own */
	SYNC_AT_RETURN,
	SYNC_AT_OTHER,
};

/* Advances a core's mirror to the original's time, and makes it `filter->latest`. */
int window_sync_core(struct filter *filter, const struct core *original, enum sync_reason reason);

/*
 * Charges what the original core has spent since the last event, as far as it lies in the time
 * window. A call may begin at the window's start, and may return at its end.
 */
int window_advance(struct filter *filter, struct mirrored_core *core, enum sync_reason reason);

/*
 * Mirrors the first `count` frames of the running track. Those that were entered before the
 * window began are resumed, and are not calls in it.
 */
int window_open_frames(struct filter *filter, struct mirrored_core *core, size_t count);
/* Closes every frame that is open on the core, as not having returned. */
int window_close(struct filter *filter, struct mirrored_core *core);
/* Call it when the core's current track has changed. */
void window_follow_track(struct mirrored_core *core);

static inline bool filter_is_in_other_stage(struct filter *filter)
{
	return filter->matcher.has_patterns[PATTERN_STAGE] && filter->source->stage &&
	       !match_stage(&filter->matcher, filter->source->stage);
}

/* Whether the view is to see what the core does now. */
static inline bool window_shows(struct filter *filter, const struct mirrored_core *core)
{
	return core->inside && selection_has_core(filter->selection, core->original) &&
	       !filter_is_in_other_stage(filter);
}
