/*
 * Follows what each core runs and what state each task is in, whether or not any function is
 * traced. Times are true times unless called `self`, and none is measured across a gap.
 */
#pragma once

#include "analysis/schedule/heap.h"
#include "analysis/schedule/objects.h"
#include "analysis/schedule/spans.h"

enum task_state {
	TASK_STATE_UNKNOWN,
	TASK_STATE_READY,
	TASK_STATE_RUNNING, /* also while an interrupt has the core */
	TASK_STATE_BLOCKED,
};

/* What a core's time can belong to: a task, an interrupt, or its sleep. */
struct runner {
	size_t index;              /* in the schedule's `runners` */
	const struct track *track; /* NULL for sleep */
	struct schedule_core *core;

	uint64_t time, self; /* with and without the tracer's own work */
	uint64_t calls, deepest_stack;
	uint64_t switches;         /* how often it got the core */
	uint64_t run, longest_run; /* its time from getting the core to giving it up */
	struct timing timing;
	struct stopwatch activation;
	uint64_t spent_seen; /* the track's `spent` */

	/* The rest is for tasks, and the state for sleep too. */
	enum task_state state;
	uint64_t since;
	bool has_states; /* the kernel reports when it becomes ready or blocks */
	bool has_priority;
	int64_t priority;      /* its own */
	struct stopwatch wait; /* while it is blocked, and then from its wake-up until it runs */

	/* While it is blocked. */
	enum wait_kind wait_kind;
	const struct kernel_object *object; /* or NULL */
	const struct runner *holder;        /* of the object when the wait began, or NULL */
	bool waits_for_lock;
};

struct schedule_core {
	struct schedule *schedule;
	const struct core *core;
	uint64_t now;
	uint64_t time, tracer; /* all its traced time, and the tracer's part of that */
	bool is_traced;        /* false from a cut to the next event */
	uint64_t cuts;         /* gaps and breaks so far */

	struct runner *running; /* of the current track */
	struct runner *task;    /* the one that is running or interrupted; NULL if unknown */
	struct runner *sleep;   /* its state is "running" while the core sleeps */
	ARRAY(struct runner *) interrupts; /* those that are active, outermost first */
};

/* The caller sets `events` and, if wanted, the observers, and zeroes the rest. */
struct schedule {
	const struct events *events;
	/* Called before a task's state changes, at its core's `now`. */
	int (*observer)(void *ctx, const struct runner *task, enum task_state next);
	/* A runner has had its core from `start` until the core's `now`. Runs may come in parts. */
	void (*run_observer)(void *ctx, const struct schedule_core *core,
			     const struct runner *runner, uint64_t start);
	/* A span has ended or, if `span->is_cut`, will not be seen to. Its shares are not set. */
	void (*span_observer)(void *ctx, const struct span_totals *totals,
			      const struct episode *span);
	void *observer_ctx;

	ARRAY(struct runner *) runners;
	ARRAY(struct runner *) by_track_id;
	ARRAY(struct schedule_core *) cores;
	struct spans spans;
	struct objects objects;
	struct heap heap;
	bool has_task_states;
};

struct event_sink schedule_sink(struct schedule *schedule);
void schedule_free(struct schedule *schedule);

static inline const char *runner_name(const struct runner *runner)
{
	return runner->track ? runner->track->name : "(sleep)";
}

/* "task", "interrupt" or "sleep". */
static inline const char *runner_kind_name(const struct runner *runner)
{
	return !runner->track ? "sleep" : runner->track->kind == TRACK_TASK ? "task" : "interrupt";
}

#define STATE_LABEL_SIZE 256

/* The state that a task is in, such as "ready" or "waits for bus". The result may be `label`. */
const char *runner_state_label(const struct runner *task, char label[STATE_LABEL_SIZE]);
