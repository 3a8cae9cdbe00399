/* When each stage, task, interrupt and span ran, and what tasks waited for, in a bounded size. */
#pragma once

#include "analysis/profile/breakdown.h"
#include "view/html/excerpt.h"
#include "view/html/string_table.h"
#include "view/schedule/views.h"

#define LANES_MAX 128

struct lanes {
	const struct schedule_view *view;
	struct string_table *strings;

	ARRAY(struct lane *) list;
	struct excerpt slices;
	/* For each core, the run that may still go on: the schedule reports it in parts. */
	ARRAY(struct open_run) open_runs;
	struct {
		const struct program *program; /* NULL before the first */
		uint64_t number, from, to;
	} stage_run;
	bool is_incomplete; /* there would be more than LANES_MAX */
	bool ran_out_of_memory;
};

/* Makes the lanes the observer of `schedule`, which is the view's. They must not move afterwards.
 */
void lanes_init(struct lanes *lanes, struct schedule *schedule, const struct schedule_view *view,
		struct string_table *strings);
/* Call it after each event that the breakdown by stage has taken. */
void lanes_follow_stages(struct lanes *lanes, const struct breakdown *stages);
void lanes_finish(struct lanes *lanes);
void lanes_write(const struct lanes *lanes, struct json *json);
void lanes_free(struct lanes *lanes);
