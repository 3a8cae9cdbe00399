/* The rows that follow a crash in a tree: its backtrace, its registers and the other tasks. */
#pragma once

#include "model/events.h"
#include "view/tree/rows.h"

struct crash_rows {
	int (*add)(void *ctx, struct tree_row row, const char *text);
	void *ctx;
	bool unfolded; /* show every turn of a recursion */
};

int crash_rows_add(const struct crash_rows *out, const struct crash *crash);
