/* Keeps the mirror's clocks up with the originals, within the stretch of time that was selected. */
#pragma once

#include "analysis/filter/filter.h"
#include "analysis/filter/mirror.h"

static inline uint32_t filter_verdict(const struct filter *filter,
				      const struct stack_frame *original)
{
	return *frame_data(&filter->frame_verdicts, original);
}

enum occasion {
	AT_ENTRY, /* the top frame is new, and the time that has passed is not its own */
	AT_RETURN,
	AT_OTHER,
};

/* Brings a core's mirror to the present, and makes it `filter->latest`. */
int stretch_visit(struct filter *filter, const struct core *original, enum occasion occasion);

/*
 * Charges what the original core has spent since the last event, as far as it lies in the time
 * span. A call may begin at the span's start, and may return at its end.
 */
int stretch_catch_up(struct filter *filter, struct mirrored_core *core, enum occasion occasion);

/*
 * Mirrors the first `count` frames of the running track. Those that were entered before the
 * stretch began are resumed, and are not calls in it.
 */
int stretch_open_frames(struct filter *filter, struct mirrored_core *core, size_t count);
/* Cuts every frame that is open on the core. */
int stretch_leave(struct filter *filter, struct mirrored_core *core);
/* Call it when the core's current track has changed. */
void stretch_follow_track(struct mirrored_core *core);
