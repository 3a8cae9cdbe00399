/* What a growing profile has gained lately: by function, by task or interrupt, and in losses. */
#pragma once

#include "analysis/profile/profile.h"

enum recent_kind {
	RECENT_FUNCTION,
	RECENT_TRACK,
	RECENT_LOSS, /* by its cause; `calls` counts its gaps */
	RECENT_KINDS
};

struct activity {
	uint64_t self, total, calls;
};

struct recent_row {
	char *name; /* NULL until it has any activity */
	bool is_interrupt;
	/* Since the start: now, when the current interval began, and when the time window did. */
	struct activity now, at_interval, at_window;
};

struct recent_change {
	enum recent_kind kind;
	uint32_t id;
	struct activity gain;
};

struct recent_interval {
	ARRAY(struct recent_change) changes;
};

/* It copies all that it needs, so it can be read while the pipeline goes on. Zero it first. */
struct recent {
	enum cost_unit unit;
	ARRAY(struct recent_row) rows[RECENT_KINDS]; /* by ID */
	/* The finished intervals in the time window, oldest first. */
	ARRAY(struct recent_interval) intervals;
	ARRAY(struct activity) scratch;
};

/* Takes the figures so far, with those of calls that are still open. Returns 0 or ERR_MEMORY. */
int recent_update(struct recent *recent, const struct profile *profile, const struct stacks *stacks,
		  const struct losses *losses);
/* Ends the current interval, and keeps the newest `window` in the window. Returns as above. */
int recent_end_interval(struct recent *recent, size_t window);
void recent_free(struct recent *recent);

/* What a row has gained in the time window, or in the whole run. */
struct activity recent_activity(const struct recent_row *row, bool whole_run);
