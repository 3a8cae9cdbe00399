/* The views of a finished schedule. They need its tracks and cores to exist still. */
#pragma once

#include "analysis/filter/selection.h"
#include "analysis/schedule/schedule.h"
#include "view/totals.h"

struct schedule_view {
	FILE *file;
	const struct schedule *schedule;
	struct selection *selection; /* its --task chooses rows */
};

static inline bool schedule_view_shows(const struct schedule_view *view,
				       const struct runner *runner)
{
	return !selection_has(view->selection, PATTERN_TASK) ||
	       (runner->track && selection_matches_track(view->selection, runner->track));
}

/* `report --by task`, `span` and `object`. Each fails, with the reason, if it would have no row. */
typedef int schedule_report_fn(const struct schedule_view *view,
			       const struct report_options *options);
schedule_report_fn task_report_write, span_report_write, object_report_write;

/* A task, an interrupt or the spans of one name, as `fwtrace timing` lists them. */
struct timing_row {
	const char *kind, *name;
	const struct runner *runner; /* NULL for spans */
	const struct timing *timing;
};

/* A limit on the response times of the rows whose names match a pattern. */
struct response_limit {
	char *pattern;
	struct window_edge time;
};

struct timing_report {
	struct schedule_view view;
	ARRAY(struct timing_row) rows; /* the caller frees them */
};

/* Fills in the rows. Returns 0 or ERR_MEMORY. */
int timing_report_collect(struct timing_report *report);
void timing_report_write_text(const struct timing_report *report);
void timing_report_write_json(const struct timing_report *report);
/* Whether something that matches was timed, and nothing took longer. If not, a note says why. */
bool timing_report_meets(const struct timing_report *report, const struct response_limit *limit);
