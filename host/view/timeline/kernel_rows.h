/* Draws kernel events: a row of states for each task, counters, and arrows from waker to woken. */
#pragma once

#include "analysis/schedule/schedule.h"
#include "view/timeline/trace_events.h"

struct kernel_rows {
	struct trace_events *out;
	size_t first_thread;
	/* The schedule is followed from the first kernel event on. */
	bool is_active;
	struct schedule schedule;
	struct event_sink sink;

	/* The row of the core whose event is being drawn, and the object that its track used last.
	 */
	struct thread core_row;
	const struct kernel_object *last_used;
	bool by_untraced_interrupt; /* of that event */

	ARRAY(struct state_row) rows; /* by the runner's index */
	uint64_t arrows;
	bool has_counters;
};

/* Its rows have thread IDs from `first_thread` up. It must not move afterwards. */
void kernel_rows_init(struct kernel_rows *rows, struct trace_events *out, size_t first_thread);
void kernel_rows_free(struct kernel_rows *rows);

/* `core_row` is the row that shows what the core runs. Arrows start and end there. */
int kernel_rows_switched(struct kernel_rows *rows, const struct core *core, struct thread core_row);
int kernel_rows_event(struct kernel_rows *rows, const struct point *point, struct thread core_row);
/* At a gap or a break. */
int kernel_rows_cut(struct kernel_rows *rows, const struct core *core);
void kernel_rows_write_names(struct kernel_rows *rows);
