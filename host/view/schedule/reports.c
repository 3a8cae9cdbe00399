/* The tables of `report --by task`, `--by span` and `--by object`. */
#include "view/amount.h"
#include "view/schedule/table.h"
#include "view/schedule/views.h"

#define HOW_TO_RECORD_KERNEL "an RTOS records them through hooks such as fwtrace_freertos.h"

static int fail_without_rows(const struct schedule_view *view, const char *why)
{
	const struct events *events = view->schedule->events;

	return diag_fail(events->diag, ERR_EMPTY, "%s: %s", events->capture, why);
}

/* `sort_columns` has a column for each enum report_order. */
static void write_ranked(const struct schedule_view *view, struct cell_table *table,
			 const size_t *sort_columns, const struct report_options *options)
{
	table_rank(table, sort_columns[options->order], options->most_rows);
	table_write(view->file, table, options->format);
}

enum task_column {
	TASK_NAME,
	TASK_KIND,
	TASK_CORE,
	TASK_SHARE,
	TASK_TIME,
	TASK_SELF,
	TASK_SWITCHES,
	TASK_LONGEST_RUN,
	TASK_CALLS,
	TASK_DEEPEST_STACK,
	TASK_COLUMNS,
};

static const struct table_column task_columns[TASK_COLUMNS + 1] = {
	[TASK_NAME] = { "task", "task", CELL_TEXT },
	[TASK_KIND] = { "kind", "kind", CELL_TEXT },
	[TASK_CORE] = { "core", "core", CELL_COUNT },
	[TASK_SHARE] = { "share", "share", CELL_PERCENT },
	[TASK_TIME] = { "total", "total", CELL_COST },
	[TASK_SELF] = { "self", "self", CELL_COST },
	[TASK_SWITCHES] = { "switches", "switches", CELL_COUNT },
	[TASK_LONGEST_RUN] = { "longest_run", "longest run", CELL_COST },
	[TASK_CALLS] = { "calls", "calls", CELL_COUNT },
	[TASK_DEEPEST_STACK] = { "deepest_stack", "deepest stack", CELL_COUNT },
};

static struct table_row task_row(const struct runner *runner, bool shows_core)
{
	double share = percent_of(runner->time, runner->core->time);

	return (struct table_row){ {
		[TASK_NAME] = cell_text(runner_name(runner)),
		[TASK_KIND] = cell_text(runner_kind_name(runner)),
		[TASK_CORE] = cell_if(shows_core, runner->core->core->number),
		[TASK_SHARE] = cell_number((uint64_t)(share * 100 + 0.5)),
		[TASK_TIME] = cell_number(runner->time),
		[TASK_SELF] = cell_number(runner->self),
		[TASK_SWITCHES] = cell_number(runner->switches),
		[TASK_LONGEST_RUN] = cell_number(runner->longest_run),
		[TASK_CALLS] = cell_if(runner->core->schedule->events->unit != UNIT_SAMPLES,
				       runner->calls),
		[TASK_DEEPEST_STACK] = cell_if(runner->deepest_stack, runner->deepest_stack),
	} };
}

int task_report_write(const struct schedule_view *view, const struct report_options *options)
{
	const struct schedule *schedule = view->schedule;
	const size_t sort_columns[] = { [ORDER_SELF] = options->order_given ? TASK_SELF : TASK_TIME,
					[ORDER_TOTAL] = TASK_TIME,
					[ORDER_CALLS] = TASK_CALLS,
					[ORDER_NAME] = TASK_NAME };
	struct cell_table table = { .columns = task_columns, .unit = schedule->events->unit };
	bool shows_core = options->format != REPORT_TEXT || schedule->cores.count > 1;
	uint64_t calls = 0, time = 0;
	int err = 0;

	for (size_t i = 0; !err && i < schedule->runners.count; i++) {
		const struct runner *runner = schedule->runners.items[i];
		bool was_seen = runner->time || runner->calls || runner->has_states;

		if (!was_seen || !schedule_view_shows(view, runner))
			continue;
		calls += runner->calls;
		time += runner->time;
		err = array_push(&table.rows, task_row(runner, shows_core)) ? 0 : ERR_MEMORY;
	}
	if (!err && !table.rows.count)
		err = fail_without_rows(view, "no task or interrupt ran in it");
	if (!err && options->format == REPORT_TEXT)
		report_write_totals(view->file, calls, time, table.unit);
	if (!err)
		write_ranked(view, &table, sort_columns, options);
	free(table.rows.items);
	return err;
}

enum span_column {
	SPAN_NAME,
	SPAN_COUNT,
	SPAN_TOTAL,
	SPAN_SELF,
	SPAN_MIN,
	SPAN_MEAN,
	SPAN_MAX,
	SPAN_COLUMNS,
};

static const struct table_column span_columns[SPAN_COLUMNS + 1] = {
	[SPAN_NAME] = { "span", "span", CELL_TEXT },
	[SPAN_COUNT] = { "count", "count", CELL_COUNT },
	[SPAN_TOTAL] = { "total", "total", CELL_COST },
	[SPAN_SELF] = { "self", "self", CELL_COST },
	[SPAN_MIN] = { "min", "min", CELL_COST },
	[SPAN_MEAN] = { "mean", "mean", CELL_COST },
	[SPAN_MAX] = { "max", "max", CELL_COST },
};

static struct table_row span_row(const struct span_totals *span)
{
	const struct durations *all = &span->timing.response.values.exact;

	return (struct table_row){ {
		[SPAN_NAME] = cell_text(span->name),
		[SPAN_COUNT] = cell_number(all->count),
		[SPAN_TOTAL] = cell_number(all->sum),
		[SPAN_SELF] = cell_number(span->self),
		[SPAN_MIN] = cell_if(all->count, all->shortest),
		[SPAN_MEAN] = cell_if(all->count, divide_rounding(all->sum, MAX(all->count, 1))),
		[SPAN_MAX] = cell_if(all->count, all->longest),
	} };
}

int span_report_write(const struct schedule_view *view, const struct report_options *options)
{
	const size_t sort_columns[] = { [ORDER_SELF] =
						options->order_given ? SPAN_SELF : SPAN_TOTAL,
					[ORDER_TOTAL] = SPAN_TOTAL,
					[ORDER_CALLS] = SPAN_COUNT,
					[ORDER_NAME] = SPAN_NAME };
	struct cell_table table = { .columns = span_columns, .unit = view->schedule->events->unit };
	const struct span_totals *span = view->schedule->spans.by_name;
	int err =
		span ? 0 : fail_without_rows(view, "has no spans; fwtrace_span_begin() begins one");

	for (; !err && span; span = span->hh.next)
		err = array_push(&table.rows, span_row(span)) ? 0 : ERR_MEMORY;
	if (!err)
		write_ranked(view, &table, sort_columns, options);
	free(table.rows.items);
	return err;
}

/* A row is a kernel object or, from COLUMN_CALLER on, one caller's part of the heap. */
enum object_column {
	COLUMN_OBJECT,
	COLUMN_KIND,
	COLUMN_GIVES,
	COLUMN_TAKES,
	COLUMN_HIGH_WATER,
	COLUMN_WAITS,
	COLUMN_WAIT_TIME,
	COLUMN_LONGEST_WAIT,
	COLUMN_LONGEST_WAIT_AT,
	COLUMN_WAITER,
	COLUMN_HOLDER,
	COLUMN_UNFINISHED,
	COLUMN_CALLER,
	COLUMN_BLOCKS,
	COLUMN_BYTES,
	COLUMN_IN_DOUBT,
	COLUMN_ALLOCATIONS,
	COLUMN_FAILURES,
	OBJECT_COLUMNS,
};

static const struct table_column object_columns[OBJECT_COLUMNS + 1] = {
	[COLUMN_OBJECT] = { "object", "object", CELL_TEXT },
	[COLUMN_KIND] = { "kind", "kind", CELL_TEXT },
	[COLUMN_GIVES] = { "gives", "gives", CELL_COUNT },
	[COLUMN_TAKES] = { "takes", "takes", CELL_COUNT },
	[COLUMN_HIGH_WATER] = { "high_water", "high water", CELL_COUNT },
	[COLUMN_WAITS] = { "waits", "waits", CELL_COUNT },
	[COLUMN_WAIT_TIME] = { "wait_time", NULL, CELL_COST },
	[COLUMN_LONGEST_WAIT] = { "longest_wait", "longest wait", CELL_COST },
	[COLUMN_LONGEST_WAIT_AT] = { "longest_wait_at", "at", CELL_COST },
	[COLUMN_WAITER] = { "waiter", "waiter", CELL_TEXT },
	[COLUMN_HOLDER] = { "holder", "holder", CELL_TEXT },
	[COLUMN_UNFINISHED] = { "unfinished", NULL, CELL_COUNT },
	[COLUMN_CALLER] = { "caller", "caller", CELL_TEXT },
	[COLUMN_BLOCKS] = { "blocks", "blocks still allocated", CELL_COUNT },
	[COLUMN_BYTES] = { "bytes", "bytes", CELL_COUNT },
	[COLUMN_IN_DOUBT] = { "blocks_in_doubt", "blocks in doubt", CELL_COUNT },
	[COLUMN_ALLOCATIONS] = { "allocations", "allocations", CELL_COUNT },
	[COLUMN_FAILURES] = { "failures", "failures", CELL_COUNT },
};

static struct table_row object_row(const struct object_totals *totals)
{
	const struct runner *waiter = totals->longest_waiter, *holder = totals->longest_holder;
	const struct episode *longest = &totals->longest_wait;
	struct table_row row = { {
		[COLUMN_OBJECT] = cell_text(totals->object->name),
		[COLUMN_KIND] = cell_text(object_kind_name(totals->object->kind)),
		[COLUMN_GIVES] = cell_number(totals->gives),
		[COLUMN_TAKES] = cell_number(totals->takes),
		[COLUMN_HIGH_WATER] = cell_if(object_has_level(totals->object), totals->high_water),
		[COLUMN_WAITS] = cell_number(totals->waits),
		[COLUMN_WAIT_TIME] = cell_number(totals->wait_time),
		[COLUMN_LONGEST_WAIT] = cell_if(waiter, longest->duration),
		[COLUMN_LONGEST_WAIT_AT] = cell_if(waiter, longest->start),
		[COLUMN_WAITER] = cell_text(waiter ? runner_name(waiter) : NULL),
		[COLUMN_HOLDER] = cell_text(holder ? runner_name(holder) : NULL),
		[COLUMN_UNFINISHED] = cell_if(longest->is_cut, 1),
		[COLUMN_FAILURES] = cell_number(totals->failures),
	} };

	row.cells[COLUMN_LONGEST_WAIT].is_lower_bound = longest->is_cut;
	return row;
}

static struct table_row heap_row(const struct heap_caller *caller)
{
	return (struct table_row){ {
		[COLUMN_OBJECT] = cell_text("heap"),
		[COLUMN_KIND] = cell_text("heap"),
		[COLUMN_CALLER] =
			cell_text(caller->function ? caller->function->name : UNKNOWN_FUNCTION),
		[COLUMN_BLOCKS] = cell_number(caller->blocks),
		[COLUMN_BYTES] = cell_number(caller->bytes),
		[COLUMN_IN_DOUBT] = cell_if(caller->in_doubt, caller->in_doubt),
		[COLUMN_ALLOCATIONS] = cell_number(caller->allocations),
		[COLUMN_FAILURES] = cell_number(caller->failures),
	} };
}

static int collect_objects(const struct schedule *schedule, struct cell_table *objects,
			   struct cell_table *heap)
{
	for (size_t i = 0; i < schedule->objects.by_id.count; i++) {
		const struct object_totals *totals = &schedule->objects.by_id.items[i];

		if (totals->object && !array_push(&objects->rows, object_row(totals)))
			return ERR_MEMORY;
	}
	for (size_t i = 0; i < schedule->heap.callers.count; i++)
		if (!array_push(&heap->rows, heap_row(&schedule->heap.callers.items[i])))
			return ERR_MEMORY;
	return 0;
}

/* The text has two tables, and the other formats have one. */
static int write_objects(FILE *file, struct cell_table *objects, const struct cell_table *heap,
			 enum report_format format)
{
	for (size_t i = 0; format != REPORT_TEXT && i < heap->rows.count; i++)
		if (!array_push(&objects->rows, heap->rows.items[i]))
			return ERR_MEMORY;
	table_write(file, objects, format);
	if (format == REPORT_TEXT) {
		fputs(objects->rows.count && heap->rows.count ? "\n" : "", file);
		table_write(file, heap, format);
	}
	return 0;
}

int object_report_write(const struct schedule_view *view, const struct report_options *options)
{
	static const size_t sort_columns[] = { [ORDER_SELF] = COLUMN_LONGEST_WAIT,
					       [ORDER_TOTAL] = COLUMN_WAIT_TIME,
					       [ORDER_CALLS] = COLUMN_WAITS,
					       [ORDER_NAME] = COLUMN_OBJECT };
	struct cell_table objects = { .columns = object_columns,
				      .unit = view->schedule->events->unit };
	struct cell_table heap = objects;
	int err = collect_objects(view->schedule, &objects, &heap);

	if (!err && !objects.rows.count && !heap.rows.count)
		err = fail_without_rows(view,
					"has no queue, lock or heap events; " HOW_TO_RECORD_KERNEL);
	table_rank(&objects, sort_columns[options->order], options->most_rows);
	table_rank(&heap, options->order == ORDER_NAME ? COLUMN_CALLER : COLUMN_BYTES,
		   options->most_rows);
	if (!err)
		err = write_objects(view->file, &objects, &heap, options->format);
	free(objects.rows.items);
	free(heap.rows.items);
	return err;
}
