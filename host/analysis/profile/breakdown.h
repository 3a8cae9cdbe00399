/* Totals for the parts of a run that are not functions, such as its boot stages. */
#pragma once

#include "model/stacks.h"

struct breakdown_part {
	const void *key;
	const char *name;
	uint64_t calls, self;
	uint64_t runs;
	uint64_t start;           /* of its first run */
	uint64_t duration;        /* of all its runs, with the tracer's own work */
	uint64_t untraced_before; /* the time before its runs in which nothing was traced */
};

/* The caller sets `events`, and zeroes the rest. */
struct breakdown {
	const struct events *events;
	ARRAY(struct breakdown_part) parts; /* in the order of their first runs */

	/* The current run: its part's index, and how far it has come. */
	size_t current;
	uint64_t run_number, end;
	bool has_time;
};

/* A sink that makes one part of each stage. */
struct event_sink breakdown_by_stage(struct breakdown *breakdown);
void breakdown_free(struct breakdown *breakdown);
