/* The lines of a call tree that are not written yet, and the folding of those that repeat. */
#pragma once

#include "model/stacks.h"

/* A row's text is cut to this. Buffers have room beyond it for the "..." of message_append(). */
#define ROW_TEXT_MAX  1023
#define ROW_TEXT_SIZE (ROW_TEXT_MAX + sizeof("..."))

enum row_kind {
	ROW_CALL,
	ROW_REPEAT,   /* a loop: the rows under it ran in turn, `calls` times */
	ROW_RETURN,   /* of a call that was still open when it was written */
	ROW_SWITCH,   /* to another task or core */
	ROW_STAGE,    /* a boot stage starts */
	ROW_UNTRACED, /* the time before a stage */
	ROW_TEXT,
	ROW_MARK,
	ROW_GAP,
	ROW_SKIPPED, /* stands for the calls that --last left out */
	ROW_LEVELS,  /* stands for the middle of a deep stack, with --last */
	ROW_CRASH,
	ROW_CRASH_FRAME,
	ROW_CRASH_REGISTERS,
	ROW_CRASH_TASK,
	ROW_CRASH_TASK_FRAME,
	ROW_DEADLOCK,
};

/* A row may stand for many calls, and then `calls` and `total` are their sums. */
struct tree_row {
	enum row_kind kind;
	unsigned int depth;
	bool has_start, has_total;
	bool open;          /* its total is still to come */
	bool was_running;   /* its call was not seen */
	bool unfinished;    /* its return was not seen */
	bool depth_unknown; /* recursion, in text records, which have no returns */
	bool inlined;
	bool in_recursion;   /* it, or a call that it is under, is recursive */
	unsigned int levels; /* how many levels of a recursion were folded into it, or 0 */
	const struct function *function;
	const struct track *interrupt; /* if this is its outermost call */
	char *text;                    /* owned by the row */
	uint64_t start, calls, total;
	uint64_t number; /* as given by rows_add() */
};

/* All zero is an empty one. */
struct rows {
	ARRAY(struct tree_row) held;
	uint64_t first_number; /* of the first held row */
	/* Indexes of the open rows and of their direct children. Only these can still be folded. */
	ARRAY(size_t) heads;
	/* The rows that rows_drop() discarded and that the first held row is nested in. */
	ARRAY(struct tree_row) ancestors;
	uint64_t dropped_calls;
};

void rows_free(struct rows *rows);

/* Takes over the row's text, even on failure. An open row keeps its number until it closes. */
int rows_add(struct rows *rows, struct tree_row row, uint64_t *number);
/* NULL if the row has been written or discarded. */
struct tree_row *rows_find(struct rows *rows, uint64_t number);
/* The row and those under it are complete: merges them into earlier ones of the same shape. */
void rows_fold(struct rows *rows, uint64_t number);
/* Nothing after this is merged into anything before. */
void rows_separate(struct rows *rows);

/* Whether two rows differ only in depth, times and counts, and neither is a line of text or an
 * event. */
bool rows_are_alike(const struct tree_row *a, const struct tree_row *b);

/* Discards the first rows, but remembers the ancestors of the rest. */
int rows_drop(struct rows *rows, size_t count);
/* Discards every row. */
void rows_clear(struct rows *rows);
