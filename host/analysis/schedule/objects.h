/* Who holds each kernel object and who waits for it, and the priority inversions that result. */
#pragma once

#include "analysis/schedule/timing.h"

struct object_totals {
	const struct kernel_object *object; /* NULL if no event has used this ID */
	uint64_t gives, takes, failures, high_water;
	uint64_t waits, wait_time;
	struct episode longest_wait;
	const struct runner *longest_waiter, *longest_holder; /* the holder may be NULL */

	const struct runner *taker; /* who took it last, unless it has been given since */
	bool is_signal;             /* it has been given by another than its taker */
};

/* The waits of one task for one lock, while one task of lower priority held it. */
struct inversion {
	const struct runner *waiter, *holder;
	const struct kernel_object *object;
	uint64_t count;
	struct episode worst;
	/* In the worst: how long tasks ran whose priorities lie between those of the two. */
	uint64_t time_of_middle_tasks;
};

/* All zero is empty. */
struct objects {
	ARRAY(struct object_totals) by_id;
	ARRAY(struct inversion) inversions;
};

/* These return 0 or ERR_MEMORY. This takes an object's being given or taken, or a failure to. */
int objects_event(struct objects *objects, const struct runner *actor,
		  const struct kernel_event *event);
/* A task has blocked on its `object`. Sets its `holder` and `waits_for_lock`. */
int objects_begin_wait(struct objects *objects, struct runner *task);
/* Call it while the task's `wait` stopwatch still runs. */
int objects_end_wait(struct objects *objects, const struct runner *task, bool is_cut);

/* Forgets what the tasks of a core hold. */
void objects_cut(struct objects *objects, const struct schedule_core *core);
void objects_free(struct objects *objects);
