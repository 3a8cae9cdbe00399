/* The rows of a call tree as text or as JSON. */
#pragma once

#include <stdio.h>

#include "view/tree/rows.h"

/* Starts zeroed, but for the first two members. */
struct tree_writer {
	FILE *file;
	bool json;

	bool started;
};

/* Call it once the unit is certain, and before the first call is written. */
void tree_write_heading(struct tree_writer *writer, enum cost_unit unit);
void tree_write_row(struct tree_writer *writer, const struct tree_row *row, enum cost_unit unit);
void tree_write_end(struct tree_writer *writer);
