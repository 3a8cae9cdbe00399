/* The syntax of trace-event JSON. */
#pragma once

#include "base/json.h"
#include "model/events.h"

/* The format groups threads into processes. These are ours: a task may move between cores. */
enum group {
	GROUP_CORES = 1,
	GROUP_TASKS,
	GROUP_INTERRUPTS,
	GROUP_STATES,
	GROUP_COUNTERS,
};

/* One row of the picture. */
struct thread {
	enum group group;
	size_t id;
};

/* The format lets some events go without a category or a name, but not every viewer does. */
struct trace_event {
	char phase;
	const char *category, *name;
};

struct trace_events {
	struct json json;
	const struct events *events; /* for the unit */
	uint64_t written, latest;    /* the number of events, and the greatest time of any */
	unsigned int groups_named;   /* a bit for each enum group */
};

/* More members may follow, until trace_event_close(). */
void trace_event_open(struct trace_events *out, struct trace_event event, struct thread thread,
		      uint64_t time);
void trace_event_duration(struct trace_events *out, uint64_t duration);
/* Opens the event's "args", which must come last. Returns the writer, for their members. */
struct json *trace_event_args(struct trace_events *out);
/* Closes the event, and any object that is open in it. Returns 0 or ERR_IO. */
int trace_event_close(struct trace_events *out);

void trace_events_name_group(struct trace_events *out, struct thread member);
/* Also names its group. Viewers sort the rows of a group by `order`. */
void trace_events_name_row(struct trace_events *out, struct thread thread, const char *name,
			   size_t order);
void trace_events_end(struct trace_events *out);
