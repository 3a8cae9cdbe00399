#include "view/schedule/table.h"

#include "base/quote.h"
#include "view/amount.h"

#define CELL_SIZE (AMOUNT_SIZE + 2)

static int compare_cells(const struct cell *a, const struct cell *b)
{
	return a->text && b->text ? strcmp(a->text, b->text) : COMPARE(b->number, a->number);
}

/* Ties go by the columns in order, so that the result does not depend on the sort. */
static int compare_rows(const void *left, const void *right, void *column)
{
	const struct table_row *a = left, *b = right;
	int order = compare_cells(&a->cells[*(size_t *)column], &b->cells[*(size_t *)column]);

	for (size_t i = 0; !order && i < TABLE_COLUMNS_MAX; i++)
		order = compare_cells(&a->cells[i], &b->cells[i]);
	return order;
}

void table_rank(struct cell_table *table, size_t column, uint64_t most_rows)
{
	if (table->rows.count)
		qsort_r(table->rows.items, table->rows.count, sizeof(*table->rows.items),
			compare_rows, &column);
	if (most_rows)
		table->rows.count = MIN(table->rows.count, most_rows);
}

/* Row 0 is the headings. */
static const char *format_cell(const struct cell_table *table, size_t row, size_t column,
			       char text[CELL_SIZE])
{
	enum cell_type type = table->columns[column].type;
	char amount[AMOUNT_SIZE];

	if (!row)
		return table->columns[column].heading;

	const struct cell *cell = &table->rows.items[row - 1].cells[column];

	if (!cell->is_known || type == CELL_TEXT)
		return cell->is_known ? cell->text : "-";
	if (type == CELL_PERCENT)
		snprintf(text, CELL_SIZE, "%.1f%%", (double)cell->number / 100);
	else
		snprintf(text, CELL_SIZE, "%s%s", cell->is_lower_bound ? ">" : "",
			 amount_format(cell->number, type == CELL_COST ? table->unit : UNIT_NONE,
				       amount));
	return text;
}

/* 0 for a column that is left out. */
static size_t column_width(const struct cell_table *table, size_t column)
{
	char text[CELL_SIZE];
	size_t width = 0;
	bool is_known = false;

	for (size_t row = 0; table->columns[column].heading && row <= table->rows.count; row++) {
		width = MAX(width, strlen(format_cell(table, row, column, text)));
		is_known |= row && table->rows.items[row - 1].cells[column].is_known;
	}
	return is_known ? width : 0;
}

static void write_text(FILE *file, const struct cell_table *table)
{
	size_t widths[TABLE_COLUMNS_MAX] = { 0 };
	char buffer[CELL_SIZE];

	for (size_t column = 0; table->columns[column].key; column++)
		widths[column] = column_width(table, column);
	for (size_t row = 0; table->rows.count && row <= table->rows.count; row++) {
		size_t blanks = 0;

		for (size_t column = 0; column < TABLE_COLUMNS_MAX; column++) {
			if (!widths[column])
				continue;

			const char *text = format_cell(table, row, column, buffer);
			size_t padding = widths[column] - strlen(text);
			bool is_text = table->columns[column].type == CELL_TEXT;

			fprintf(file, "%*s", (int)(blanks + (is_text ? 0 : padding)), "");
			escape_line(file, text);
			blanks = 2 + (is_text ? padding : 0);
		}
		fputc('\n', file);
	}
}

static void write_csv_cell(FILE *file, const struct cell *cell, enum cell_type type)
{
	if (type == CELL_TEXT)
		quote_csv(file, cell->text);
	else if (type == CELL_PERCENT)
		fprintf(file, "%.2f", (double)cell->number / 100);
	else
		fprintf(file, "%" PRIu64, cell->number);
}

static void write_csv(FILE *file, const struct cell_table *table)
{
	for (size_t column = 0; table->columns[column].key; column++)
		fprintf(file, "%s,", table->columns[column].key);
	fputs("unit\n", file);
	for (size_t row = 0; row < table->rows.count; row++) {
		const struct cell *cells = table->rows.items[row].cells;

		for (size_t column = 0; table->columns[column].key; column++) {
			if (cells[column].is_known)
				write_csv_cell(file, &cells[column], table->columns[column].type);
			fputc(',', file);
		}
		fprintf(file, "%s\n", cost_unit_name(table->unit));
	}
}

static void write_json(FILE *file, const struct cell_table *table)
{
	struct json json = { .file = file };

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t row = 0; row < table->rows.count; row++) {
		const struct cell *cell = table->rows.items[row].cells;

		json_begin(&json, NULL, '{', JSON_INLINE);
		for (const struct table_column *column = table->columns; column->key;
		     column++, cell++) {
			if (cell->is_known && column->type == CELL_TEXT)
				json_string(&json, column->key, cell->text);
			else if (cell->is_known)
				json_fixed(&json, column->key, cell->number,
					   column->type == CELL_PERCENT ? 2 : 0);
		}
		json_string(&json, "unit", cost_unit_name(table->unit));
		json_end(&json);
	}
	json_end(&json);
}

void table_write(FILE *file, const struct cell_table *table, enum report_format format)
{
	if (format == REPORT_TEXT)
		write_text(file, table);
	else
		(format == REPORT_JSON ? write_json : write_csv)(file, table);
}
