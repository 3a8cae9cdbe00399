/* The syntax of trace-event JSON. */
#pragma once

#include <stdio.h>

#include "model/events.h"

/* The format groups threads into processes. Tasks may change cores, so cores cannot be those. */
enum group {
	GROUP_CORES = 1,
	GROUP_TASKS,
	GROUP_INTERRUPTS,
};

/* One row of the picture. */
struct thread {
	enum group group;
	size_t id;
};

/* The format lets some events go without a category or a name, but not every viewer does. */
struct trace_event {
	char phase;
	const char *category; /* a short word that needs no quoting */
	const char *name;
};

/* Starts zeroed, but for the first two members. */
struct trace_events {
	FILE *file;
	const struct events *events; /* for the unit */

	uint64_t written, latest;
	unsigned int groups_named;
};

/* More members may follow, until trace_event_close(). */
void trace_event_open(struct trace_events *out, struct trace_event event, struct thread thread,
		      uint64_t time);
/* `key` is a short word that needs no quoting. */
void trace_event_time(const struct trace_events *out, const char *key, uint64_t time);
void trace_event_string(const struct trace_events *out, const char *key, const char *value);
/* `rest` is written as it is. Returns 0 or ERR_IO. */
int trace_event_close(const struct trace_events *out, const char *rest);

/* Viewers sort the rows of a group by `order`. */
void trace_events_name_row(struct trace_events *out, struct thread thread, const char *name,
			   size_t order);
void trace_events_end(const struct trace_events *out);
