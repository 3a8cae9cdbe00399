/* The calls in order, indented, with console text, marks and gaps in their places. */
#pragma once

#include "base/json.h"
#include "view/console_lines.h"
#include "view/tree/rows.h"

/* Rows are held back, up to this many, so that they can be folded and given their durations. */
#define TREE_ROWS_HELD 16384
#define TREE_LAST_MAX  1000000

/* Writes rows as text or as JSON. The caller sets `file` and `json`, and zeroes the rest. */
struct tree_writer {
	FILE *file;
	bool json;

	bool started;
	struct json document;
};

/* Call it once the unit is certain, and before the first call is written. */
void tree_write_heading(struct tree_writer *writer, enum cost_unit unit);
void tree_write_row(struct tree_writer *writer, const struct tree_row *row, enum cost_unit unit);
void tree_write_end(struct tree_writer *writer);

struct frame_row {
	uint64_t slot; /* the number of a stack frame's row, plus 1; 0 once the row is closed */
	bool in_recursion;
};

struct tree_options {
	uint64_t last; /* only this many rows of calls before each crash, or the end; 0 for all */
	bool unfolded;
	bool without_text;
};

/*
 * The caller sets `writer`, `options` and `events`, and zeroes the rest. Text records need the
 * pipeline's `nests_records`.
 */
struct tree {
	struct tree_writer writer;
	struct tree_options options;
	const struct events *events;

	struct rows rows;
	FRAME_DATA(struct frame_row) frame_rows;
	const struct core *core; /* whose calls the last rows were */
	const struct track *task;
	uint64_t stage_run; /* the events' `stage_runs` at the last ROW_STAGE */
	bool crashed, has_text, has_placed_text;
	struct console_lines console;
};

struct event_sink tree_sink(struct tree *tree);
/* Writes what is held back, unless only the last rows are wanted. Returns 0 or ERR_IO. */
int tree_flush(struct tree *tree);
int tree_finish(struct tree *tree);
/* Whether it showed console text, and the capture did not say when any of it was printed. */
bool tree_has_unplaced_text(const struct tree *tree);
void tree_free(struct tree *tree);
