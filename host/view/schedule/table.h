/* A small table that can be sorted, and written as text, CSV or JSON. */
#pragma once

#include "view/totals.h"

#define TABLE_COLUMNS_MAX 20

enum cell_type {
	CELL_TEXT,
	CELL_COUNT,
	CELL_COST,
	CELL_PERCENT, /* in hundredths */
};

struct table_column {
	const char *key;     /* for CSV and JSON; NULL ends the columns */
	const char *heading; /* NULL to leave it out of the text */
	enum cell_type type;
};

/* All zero is an unknown value. */
struct cell {
	bool is_known;
	uint64_t number;
	const char *text;
	bool is_lower_bound; /* shown in the text only */
};

static inline struct cell cell_if(bool is_known, uint64_t number)
{
	return (struct cell){ .is_known = is_known, .number = is_known ? number : 0 };
}

static inline struct cell cell_number(uint64_t number)
{
	return cell_if(true, number);
}

/* `text` may be NULL. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ .is_known = text, .text = text };
}

struct table_row {
	struct cell cells[TABLE_COLUMNS_MAX];
};

/* Free `rows.items` when done. */
struct cell_table {
	const struct table_column *columns;
	enum cost_unit unit;
	ARRAY(struct table_row) rows;
};

/* Sorts numbers downwards, or text upwards, and then keeps `most_rows`, unless that is 0. */
void table_rank(struct cell_table *table, size_t column, uint64_t most_rows);
/* The text leaves out the columns in which nothing is known. */
void table_write(FILE *file, const struct cell_table *table, enum report_format format);
