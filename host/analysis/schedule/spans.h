/* Pairs the marks that begin and end spans, and times the spans of each name. */
#pragma once

#include "analysis/schedule/timing.h"
#include "base/hash.h"

#define SPAN_NAMES_MAX 4096
/* When one more begins, the oldest is taken to have no end. */
#define OPEN_SPANS_MAX 1024

struct span_totals {
	UT_hash_handle hh;
	struct timing timing;
	uint64_t self; /* the cost, inside the spans, of the task or interrupt that began them */
	char name[];
};

/* All zero is empty. */
struct spans {
	struct span_totals *by_name; /* in the order in which they first began */
	ARRAY(struct open_span) open;
};

int spans_mark(struct spans *spans, const struct schedule_core *core, const struct mark *mark);
/* Abandons those that are open on a core. */
void spans_cut(struct spans *spans, const struct schedule_core *core);
/* The stopwatch of one of the `open` spans. */
const struct stopwatch *spans_open_watch(const struct spans *spans, size_t index);
void spans_free(struct spans *spans);
