#include "view/totals.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/quote.h"
#include "view/amount.h"
#include "view/sampling.h"

#define UNKNOWN_FILE "(unknown)"

struct row {
	const char *name;
	const struct function *function; /* NULL in a row for a file */
	const char *stage;               /* NULL where none is shown */
	struct function_cost cost;
	uint64_t rank;
	bool name_is_shared;
};

struct report {
	FILE *file;
	const struct profile *profile;
	const struct report_options *options;
	ARRAY(struct row) rows;
	bool has_stages;
	int stage_width;
	bool has_inlined;
};

static bool is_inlined(const struct row *row)
{
	return row->function && row->cost.inlined;
}

static int by_name(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (!order && a->stage)
		order = COMPARE(a->function->program->id, b->function->program->id);
	return order || !a->function ? order : COMPARE(a->function->address, b->function->address);
}

static int by_rank(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->rank != b->rank ? COMPARE(b->rank, a->rank) : by_name(a, b);
}

static uint64_t rank_of(const struct report *report, const struct function_cost *cost)
{
	enum report_order order = report->options->order;

	if (order == ORDER_NAME)
		return 0;
	if ((order == ORDER_CALLS && report->profile->unit != UNIT_SAMPLES) ||
	    !report->profile->unit)
		return cost->calls;
	return order == ORDER_TOTAL && !report->options->by_file ? cost->total : cost->self;
}

/* The rows are sorted by name. Merges those of one file, and marks functions that share a name. */
static void merge_equal_names(struct report *report)
{
	struct row *rows = report->rows.items;
	size_t kept = 0;

	for (size_t i = 0; i < report->rows.count; i++) {
		bool same = kept && !strcmp(rows[kept - 1].name, rows[i].name) &&
			    rows[kept - 1].stage == rows[i].stage;

		if (same && report->options->by_file) {
			rows[kept - 1].cost.calls += rows[i].cost.calls;
			rows[kept - 1].cost.self += rows[i].cost.self;
			continue;
		}
		if (same)
			rows[kept - 1].name_is_shared = rows[i].name_is_shared = true;
		rows[kept++] = rows[i];
	}
	report->rows.count = kept;
}

static bool collect_rows(struct report *report)
{
	const struct profile *profile = report->profile;

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = profile->catalog->functions.items[i];
		struct row row = { .name = function->name,
				   .function = function,
				   .cost = profile->functions.items[i] };

		if (report->options->by_file) {
			row.name = function->declared.file ? function->declared.file : UNKNOWN_FILE;
			row.function = NULL;
		}
		if (report->has_stages && row.cost.seen) {
			row.stage = function->program->name;
			report->stage_width = MAX(report->stage_width, (int)strlen(row.stage));
		}
		report->has_inlined |= is_inlined(&row);
		if (row.cost.seen && !array_push(&report->rows, row))
			return false;
	}
	array_sort(&report->rows, by_name);
	merge_equal_names(report);
	for (size_t i = 0; i < report->rows.count; i++)
		report->rows.items[i].rank = rank_of(report, &report->rows.items[i].cost);
	array_sort(&report->rows, by_rank);
	if (report->options->most_rows)
		report->rows.count = MIN(report->rows.count, report->options->most_rows);
	return true;
}

enum column {
	COLUMN_SELF,
	COLUMN_TOTAL,
	COLUMN_MIN,
	COLUMN_MEAN,
	COLUMN_MAX,
	COLUMN_COUNT
};

static const char *const column_names[] = { "self", "total", "min", "mean", "max" };

/* Samples have a margin of error, and no calls. */
static bool is_sampled(const struct report *report)
{
	return report->profile->unit == UNIT_SAMPLES;
}

static double margin_of(const struct report *report, const struct row *row)
{
	return sampling_margin(row->cost.self, report->profile->all_cost);
}

static int column_count(const struct report *report)
{
	if (is_sampled(report) && !report->options->by_file)
		return COLUMN_TOTAL + 1;
	return !report->profile->unit ? 0 : report->options->by_file ? 1 : COLUMN_COUNT;
}

/* False if no call was seen from entry to return, or if calls that were only summed matter. */
static bool column_value(const struct function_cost *cost, enum column column, uint64_t *value)
{
	uint64_t calls = cost->whole.count;
	const uint64_t values[] = { cost->self, cost->total, cost->whole.shortest,
				    calls ? (cost->whole.sum + calls / 2) / calls : 0,
				    cost->whole.longest };

	*value = values[column];
	return column <= COLUMN_TOTAL ||
	       (calls && (column == COLUMN_MAX || !cost->has_short_calls));
}

static const char *subject(const struct report *report)
{
	return report->options->by_file ? "file" : "function";
}

static void write_text_row(const struct report *report, const struct row *row)
{
	const struct profile *profile = report->profile;
	char amount[AMOUNT_SIZE];
	FILE *file = report->file;
	uint64_t value;

	if (!is_sampled(report))
		fprintf(file, "%10" PRIu64, row->cost.calls);
	if (!profile->unit)
		fprintf(file, " %5.1f%%", percent_of(row->cost.calls, profile->all_calls));
	for (int column = 0; column < column_count(report); column++) {
		bool known = column_value(&row->cost, column, &value);

		fprintf(file, " %10s", known ? amount_format(value, profile->unit, amount) : "-");
		if (column <= COLUMN_TOTAL)
			fprintf(file, " %5.1f%%", percent_of(value, profile->all_cost));
		if (column == COLUMN_SELF && is_sampled(report))
			fprintf(file, " %6.1f", margin_of(report, row));
	}
	if (row->stage) {
		escape_line_between(file, "  ", row->stage, "");
		fprintf(file, "%*s", report->stage_width - (int)strlen(row->stage), "");
	}
	escape_line_between(file, "  ", row->name, "");
	if (row->name_is_shared && row->function->declared.file) {
		escape_line_between(file, " (", basename(row->function->declared.file), "");
		fprintf(file, ":%u)", row->function->declared.line);
	} else if (row->name_is_shared) {
		fprintf(file, " (0x%" PRIx64 ")", row->function->address);
	}
	fputs(is_inlined(row) ? "  [inlined]\n" : "\n", file);
}

void report_write_totals(FILE *file, uint64_t calls, uint64_t cost, enum cost_unit unit)
{
	char amount[AMOUNT_SIZE];

	if (unit == UNIT_SAMPLES) {
		fprintf(file, "%" PRIu64 " sample%s\n\n", cost, plural(cost));
		return;
	}
	fprintf(file, "%" PRIu64 " call%s", calls, plural(calls));
	if (unit)
		fprintf(file, " in %s %s", amount_format(cost, unit, amount),
			unit == UNIT_NANOSECONDS ? "of traced time" : cost_unit_name(unit));
	fputs("\n\n", file);
}

static void write_text(const struct report *report)
{
	const struct profile *profile = report->profile;
	FILE *file = report->file;

	report_write_totals(file, profile->all_calls, profile->all_cost, profile->unit);
	if (!is_sampled(report))
		fprintf(file, "%10s%s", "calls", profile->unit ? "" : "       ");
	for (int column = 0; column < column_count(report); column++) {
		fprintf(file, " %10s%s", column_names[column],
			column <= COLUMN_TOTAL ? "       " : "");
		if (column == COLUMN_SELF && is_sampled(report))
			fputs(" margin", file);
	}
	if (report->has_stages)
		fprintf(file, "  %-*s", report->stage_width, "stage");
	fprintf(file, "  %s\n", subject(report));
	for (size_t i = 0; i < report->rows.count; i++)
		write_text_row(report, &report->rows.items[i]);
}

static void write_json_row(struct json *json, const struct report *report, const struct row *row)
{
	uint64_t value;

	json_begin(json, NULL, '{', JSON_INLINE);
	json_string(json, subject(report), row->name);
	if (row->stage)
		json_string(json, "stage", row->stage);
	if (is_sampled(report))
		json_fixed(json, "margin", (uint64_t)ceil(100 * margin_of(report, row)), 2);
	else
		json_number(json, "calls", row->cost.calls);
	for (int column = 0; column < column_count(report); column++)
		if (column_value(&row->cost, column, &value))
			json_number(json, column_names[column], value);
	if (report->profile->unit)
		json_string(json, "unit", cost_unit_name(report->profile->unit));
	if (row->function)
		json_hex(json, "address", row->function->address);
	if (row->function && row->function->declared.file) {
		json_string(json, "file", row->function->declared.file);
		json_number(json, "line", row->function->declared.line);
	}
	if (is_inlined(row))
		json_literal(json, "inlined", "true");
	json_end(json);
}

static void write_json(const struct report *report)
{
	struct json json = { .file = report->file };

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < report->rows.count; i++)
		write_json_row(&json, report, &report->rows.items[i]);
	json_end(&json);
}

static void write_csv_row(const struct report *report, const struct row *row)
{
	FILE *file = report->file;
	uint64_t value;

	quote_csv(file, row->name);
	if (is_sampled(report))
		fprintf(file, ",%.2f", ceil(100 * margin_of(report, row)) / 100);
	else
		fprintf(file, ",%" PRIu64, row->cost.calls);
	for (int column = 0; column < column_count(report); column++) {
		fputc(',', file);
		if (column_value(&row->cost, column, &value))
			fprintf(file, "%" PRIu64, value);
	}
	if (report->profile->unit)
		fprintf(file, ",%s", cost_unit_name(report->profile->unit));
	if (row->function && row->function->declared.file) {
		fputc(',', file);
		quote_csv(file, row->function->declared.file);
		fprintf(file, ",%u", row->function->declared.line);
	} else if (row->function) {
		fputs(",,", file);
	}
	if (row->stage) {
		fputc(',', file);
		quote_csv(file, row->stage);
	}
	if (report->has_inlined)
		fprintf(file, ",%d", is_inlined(row));
	fputc('\n', file);
}

static void write_csv(const struct report *report)
{
	fprintf(report->file, "%s,%s", subject(report), is_sampled(report) ? "margin" : "calls");
	for (int column = 0; column < column_count(report); column++)
		fprintf(report->file, ",%s", column_names[column]);
	fprintf(report->file, "%s%s%s%s\n", report->profile->unit ? ",unit" : "",
		report->options->by_file ? "" : ",file,line", report->has_stages ? ",stage" : "",
		report->has_inlined ? ",inlined" : "");
	for (size_t i = 0; i < report->rows.count; i++)
		write_csv_row(report, &report->rows.items[i]);
}

int report_write(FILE *file, const struct profile *profile, const struct report_options *options)
{
	struct report report = { .file = file,
				 .profile = profile,
				 .options = options,
				 .has_stages = profile->catalog->has_stages && !options->by_file,
				 .stage_width = sizeof("stage") - 1 };
	bool ok = collect_rows(&report);

	if (ok && options->format == REPORT_TEXT)
		write_text(&report);
	else if (ok)
		(options->format == REPORT_JSON ? write_json : write_csv)(&report);
	free(report.rows.items);
	return ok ? 0 : ERR_MEMORY;
}
