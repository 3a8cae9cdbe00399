/*
 * A second set of cores and tracks, one for each original, in which a filter replays the frames
 * that it keeps. A view then gets true depths, parents and costs without knowing of the filter.
 */
#pragma once

#include "model/stacks.h"

struct mirrored_track {
	struct track track;
	const struct track *original;
	/* The filter's progress through the original. Zero in a new copy. */
	uint64_t spent_seen;
	size_t frames_seen;
};

struct mirrored_core {
	struct core core;
	const struct core *original;
	/* The filter's progress through the original. Zero in a new copy. */
	struct mirrored_track *running;
	uint64_t origin, time_seen, open_spans;
	bool inside, passed_ranges;
};

/* These make the copy in `mirror` if need be, and return NULL if memory ran out. */
struct mirrored_core *mirror_core(struct stacks *mirror, const struct core *original);
struct mirrored_track *mirror_track(struct stacks *mirror, const struct track *original);

/* These bring a copy up to date: its name; its current and interrupted tracks. */
int mirror_name(struct mirrored_track *track);
int mirror_switch(struct mirrored_core *core);

/* Copies a call that has just been entered on the core's current track. */
int mirror_enter(struct mirrored_core *core, const struct stack_frame *original);
/* Closes a track's top frame as `original` was closed or, with NULL, as not having returned. */
int mirror_leave(struct mirrored_track *track, const struct stack_frame *original);
