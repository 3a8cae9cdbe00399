#include "view/tree/tree.h"

#include <inttypes.h>

#include "view/tree/crash_rows.h"
#include "view/tree/recursion.h"

/* How many of a task's open calls a ROW_SWITCH names. */
#define CALLERS_NAMED 6
/* With --last, how many rows are shown at each end of a deep stack. */
#define ANCESTORS_SHOWN ((size_t)12)

/* NULL if the frame's row has been closed or written. */
static struct tree_row *row_of(struct tree *tree, const struct stack_frame *frame)
{
	uint64_t slot = frame_data(&tree->frame_rows, frame)->slot;

	return slot ? rows_find(&tree->rows, slot - 1) : NULL;
}

/* Rows are held back, so it is usually known by now whether a second stage follows the first. */
static void write_row(struct tree *tree, const struct tree_row *row)
{
	if ((row->kind != ROW_STAGE && row->kind != ROW_UNTRACED) ||
	    tree->events->catalog->has_stages)
		tree_write_row(&tree->writer, row, tree->events->unit);
}

/* The rows must be cleared next. */
static size_t fold_recursion(const struct tree *tree, struct tree_row *rows, size_t count)
{
	return tree->options.unfolded ? count : recursion_fold(rows, count);
}

static void write_ancestors(struct tree *tree)
{
	struct tree_row *rows = tree->rows.ancestors.items;
	size_t count = fold_recursion(tree, rows, tree->rows.ancestors.count);
	bool is_cut = count > 3 * ANCESTORS_SHOWN && !tree->options.unfolded;

	for (size_t i = 0; i < count; i++) {
		if (is_cut && i == ANCESTORS_SHOWN) {
			struct tree_row middle = { .kind = ROW_LEVELS, .depth = rows[i].depth };

			for (; i < count - ANCESTORS_SHOWN; i++)
				middle.calls += rows[i].kind == ROW_CALL ? rows[i].calls : 0;
			middle.levels = rows[i].depth - middle.depth;
			tree_write_row(&tree->writer, &middle, tree->events->unit);
		}
		write_row(tree, &rows[i]);
	}
}

static int write_held(struct tree *tree)
{
	const struct rows *rows = &tree->rows;
	enum cost_unit unit = tree->events->unit;
	const struct tree_row skipped = { .kind = ROW_SKIPPED, .calls = rows->dropped_calls };

	if (tree->core)
		tree_write_heading(&tree->writer, unit);
	if (skipped.calls)
		tree_write_row(&tree->writer, &skipped, unit);
	write_ancestors(tree);

	size_t count = fold_recursion(tree, rows->held.items, rows->held.count);

	for (size_t i = 0; i < count; i++)
		write_row(tree, &rows->held.items[i]);
	rows_clear(&tree->rows);
	return ferror(tree->writer.file) ? ERR_IO : 0;
}

int tree_flush(struct tree *tree)
{
	int err = tree->options.last ? 0 : write_held(tree);

	return fflush(tree->writer.file) ? ERR_IO : err;
}

static uint64_t held_rows_limit(const struct tree *tree)
{
	return MAX(TREE_ROWS_HELD, 2 * tree->options.last);
}

/* Keeps the last rows of calls, and what lies between and after them, as far as there is room. */
static int keep_last(struct tree *tree)
{
	size_t count = tree->rows.held.count, first = count;
	uint64_t calls = 0, room = held_rows_limit(tree) * 3 / 4;

	while (first && calls < tree->options.last && count - first < room)
		calls += tree->rows.held.items[--first].kind == ROW_CALL;
	return rows_drop(&tree->rows, first);
}

static int add_row(struct tree *tree, struct tree_row row, uint64_t *number)
{
	/* Reserve the whole limit at once, since growth by doubling would overshoot it. */
	int err = array_reserve(&tree->rows.held, TREE_ROWS_HELD) ? 0 : ERR_MEMORY;

	if (tree->rows.held.count >= held_rows_limit(tree))
		err = tree->options.last ? keep_last(tree) : write_held(tree);
	if (err) {
		free(row.text);
		return err;
	}
	return rows_add(&tree->rows, row, number);
}

/* Adds a row that has none under it. */
static int add_leaf(struct tree *tree, struct tree_row row)
{
	uint64_t number;
	int err = add_row(tree, row, &number);

	if (!err && !tree->options.unfolded)
		rows_fold(&tree->rows, number);
	return err;
}

static int add_text_row(struct tree *tree, struct tree_row row, const char *text)
{
	row.text = strndup(text, ROW_TEXT_MAX);
	return row.text ? add_leaf(tree, row) : ERR_MEMORY;
}

static struct tree_row row_at(const struct tree *tree, enum row_kind kind, const struct core *core)
{
	return (struct tree_row){ .kind = kind,
				  .has_start = core && tree->events->unit,
				  .start = core ? core->now : 0 };
}

/* Adds a ROW_STAGE before the first row of each run of a stage. */
static int note_stage(struct tree *tree, const struct core *core)
{
	const struct events *events = tree->events;

	if (likely(tree->stage_run == events->stage_runs) || !events->stage)
		return 0;
	tree->stage_run = events->stage_runs;
	rows_separate(&tree->rows);
	return add_text_row(tree, row_at(tree, ROW_STAGE, core), events->stage->name);
}

static int add_untraced(struct tree *tree, const struct core *core, uint64_t duration)
{
	struct tree_row row = row_at(tree, ROW_UNTRACED, core);
	int err = 0;

	row.start -= MIN(duration, row.start);
	row.total = duration;
	row.has_total = true;
	if (duration)
		err = add_leaf(tree, row);
	return err ? err : note_stage(tree, core);
}

/* An interrupt's calls are indented under what it interrupted. */
static unsigned int base_depth(const struct track *track)
{
	const struct core *core = track->core;
	unsigned int depth = 0;

	for (size_t i = 0; track->kind == TRACK_INTERRUPT && i < core->interrupted.count; i++)
		if (core->interrupted.items[i] != track)
			depth += core->interrupted.items[i]->frames.count;
	return depth;
}

static unsigned int next_depth(const struct core *core)
{
	return core ? base_depth(core->current) + core->current->frames.count : 0;
}

/*
 * Adds a ROW_SWITCH if the next row, under `depth` calls of `track`, is another task's or core's.
 */
static int note_switch(struct tree *tree, const struct track *track, size_t depth)
{
	const struct core *core = track->core;
	bool interrupts = track->kind == TRACK_INTERRUPT && core->interrupted.count;
	const struct track *task = interrupts ? core->interrupted.items[0] : track;
	bool is_usual_start = !tree->core && !core->number && task->key == TASK_MAIN;
	bool stays = core == tree->core && task == tree->task;

	tree->core = core;
	tree->task = task;
	if (stays || is_usual_start)
		return 0;

	char text[ROW_TEXT_SIZE] = "";
	size_t open = interrupts ? task->frames.count : depth;
	size_t first = open > CALLERS_NAMED ? open - CALLERS_NAMED : 0;

	if (core->stacks->cores.count > 1 || core->number)
		message_append(text, sizeof(text), "", "core %u, ", core->number);
	message_append(text, sizeof(text), "", "%s%s%s",
		       strncmp(task->name, "task ", 5) ? "task " : "", task->name,
		       first ? ", in ..." : "");
	for (size_t i = first; i < open; i++)
		message_append(text, sizeof(text), "", "%s%s", i ? " > " : ", in ",
			       task->frames.items[i].function->name);

	int err = add_text_row(tree, row_at(tree, ROW_SWITCH, NULL), text);

	rows_separate(&tree->rows);
	return err;
}

static bool is_in_recursion(struct tree *tree, const struct stack_frame *frame)
{
	return frame->recursive ||
	       (frame->depth && frame_data(&tree->frame_rows, frame)[-1].in_recursion);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	struct tree *tree = ctx;
	const struct track *track = frame->track;
	struct tree_row row = row_at(tree, ROW_CALL, track->core);
	uint64_t number = 0;
	int err = note_stage(tree, track->core);

	if (!err)
		err = note_switch(tree, track, frame->depth);
	row.depth = base_depth(track) + frame->depth;
	row.function = frame->function;
	row.calls = frame->call != NULL;
	row.was_running = !frame->call && !frame->resumed;
	row.depth_unknown = frame->recursive && !tree->events->unit;
	row.inlined = frame->inlined;
	row.in_recursion = is_in_recursion(tree, frame);
	row.open = true;
	if (!frame->depth && track->kind == TRACK_INTERRUPT && !track_is_detached(track))
		row.interrupt = track;
	if (!err)
		err = add_row(tree, row, &number);
	if (!frame_data_reserve(&tree->frame_rows, frame))
		return ERR_MEMORY;
	*frame_data(&tree->frame_rows, frame) = (struct frame_row){ number + 1, row.in_recursion };
	return err;
}

static void close_row(const struct tree *tree, struct tree_row *row, uint64_t total, bool returned)
{
	row->open = false;
	row->total = total;
	row->has_total = tree->events->unit;
	row->unfinished = tree->events->unit && !returned;
}

static int add_return(struct tree *tree, const struct stack_frame *frame)
{
	struct tree_row row = { .kind = ROW_RETURN,
				.depth = base_depth(frame->track) + frame->depth,
				.in_recursion = is_in_recursion(tree, frame),
				.function = frame->function };
	int err = note_switch(tree, frame->track, frame->depth + 1);

	close_row(tree, &row, frame->total, frame->returned);
	rows_separate(&tree->rows);
	return err ? err : add_leaf(tree, row);
}

static int on_leave(void *ctx, const struct stack_frame *frame)
{
	struct tree *tree = ctx;
	uint64_t slot = frame_data(&tree->frame_rows, frame)->slot;

	if (!slot)
		return 0;

	struct tree_row *row = row_of(tree, frame);

	if (!row)
		return tree->events->unit && !tree->options.last ? add_return(tree, frame) : 0;
	close_row(tree, row, frame->total, frame->returned);
	if (!tree->options.unfolded)
		rows_fold(&tree->rows, slot - 1);
	return 0;
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct tree *tree = ctx;

	(void)record;
	if (!tree->events->unit)
		return fail_without_order(tree->events, "a tree");
	return add_leaf(tree, (struct tree_row){ .depth = next_depth(tree->core),
						 .function = call->callee,
						 .calls = count });
}

/* Adds a row among the calls that are open on a core, or on the last one if that is NULL. */
static int add_event(struct tree *tree, enum row_kind kind, const struct core *core,
		     const char *text)
{
	struct tree_row row = row_at(tree, kind, core);
	int err = core ? note_switch(tree, core->current, core->current->frames.count) : 0;

	row.depth = next_depth(tree->core);
	row.calls = 1;
	return err ? err : add_text_row(tree, row, text);
}

static int add_gap(struct tree *tree, const struct core *core, const struct gap *gap)
{
	char text[ROW_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s", gap_cause_text(gap->cause));
	if (gap->calls_lost)
		message_append(text, sizeof(text), "", "; %" PRIu64 " %s%s lost", gap->calls_lost,
			       gap_cause_noun(gap->cause), plural(gap->calls_lost));
	if (gap->line)
		message_append(text, sizeof(text), "", " (line %" PRIu64 ")", gap->line);
	return add_event(tree, ROW_GAP, core, text);
}

static int add_line(void *ctx, const struct core *core, const char *line)
{
	struct tree *tree = ctx;

	tree->has_text = true;
	return add_event(tree, ROW_TEXT, core, line);
}

static int add_log_text(struct tree *tree, const struct point *point)
{
	if (tree->options.without_text)
		return 0;
	tree->has_placed_text |= point->core && !point->text.from_tracer;
	return console_lines_add(&tree->console, point);
}

static int add_mark(struct tree *tree, const struct core *core, const struct mark *mark)
{
	static const char *const verbs[] = {
		[MARK_INSTANT] = "", [MARK_BEGIN] = "begin ", [MARK_END] = "end "
	};
	char text[ROW_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s%s", verbs[mark->kind], mark->name);
	return add_event(tree, ROW_MARK, core, text);
}

static void close_open_rows(struct tree *tree, const struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->tracks.count; i++) {
		const struct track *track = stacks->tracks.items[i];

		for (size_t depth = 0; depth < track->frames.count; depth++) {
			struct stack_frame *frame = &track->frames.items[depth];
			struct tree_row *row = row_of(tree, frame);

			if (row) {
				close_row(tree, row, track->spent - frame->spent_before, false);
				frame_data(&tree->frame_rows, frame)->slot = 0;
			}
		}
	}
	rows_separate(&tree->rows);
}

/* The calls that were open at a crash end there. */
static void close_crashed_rows(struct tree *tree, const struct point *crash)
{
	const struct stack_frame *unknown = crash_unknown_frame(crash);
	struct tree_row *row = unknown ? row_of(tree, unknown) : NULL;

	if (row)
		row->function = crash->crash.unknown_function;
	if (crash->core)
		close_open_rows(tree, crash->core->stacks);
}

static int add_crash_row(void *ctx, struct tree_row row, const char *text)
{
	return add_text_row(ctx, row, text);
}

static int add_crash(struct tree *tree, const struct point *point)
{
	const struct crash_rows out = { add_crash_row, tree, tree->options.unfolded };
	int err = tree->options.last ? keep_last(tree) : 0;

	tree->crashed = true;
	close_crashed_rows(tree, point);
	if (!err)
		err = add_event(tree, ROW_CRASH, point->core, point->crash.reason);
	if (!err)
		err = crash_rows_add(&out, &point->crash);
	return !err && tree->options.last ? write_held(tree) : err;
}

static int on_point(void *ctx, const struct point *point)
{
	switch (point->kind) {
	case POINT_GAP:
		return add_gap(ctx, point->core, &point->gap);
	case POINT_MARK:
		return add_mark(ctx, point->core, &point->mark);
	case POINT_CRASH:
		return add_crash(ctx, point);
	case POINT_UNTRACED:
		return add_untraced(ctx, point->core, point->untraced.duration);
	case POINT_TEXT:
		return add_log_text(ctx, point);
	default:
		return 0;
	}
}

struct event_sink tree_sink(struct tree *tree)
{
	tree->console = (struct console_lines){ .emit = add_line, .ctx = tree };
	return (struct event_sink){ .ctx = tree,
				    .counted = on_counted,
				    .enter = on_enter,
				    .leave = on_leave,
				    .point = on_point,
				    .shows_crashes = true };
}

int tree_finish(struct tree *tree)
{
	int err = console_lines_finish(&tree->console);

	if (!err && tree->options.last)
		err = keep_last(tree);
	if (!err && !(tree->options.last && tree->crashed))
		err = write_held(tree);
	tree_write_end(&tree->writer);
	return err;
}

bool tree_has_unplaced_text(const struct tree *tree)
{
	return tree->has_text && !tree->has_placed_text && tree->events->unit &&
	       !tree->options.last;
}

void tree_free(struct tree *tree)
{
	rows_free(&tree->rows);
	frame_data_free(&tree->frame_rows);
}
