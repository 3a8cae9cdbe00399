/* The table of `report --by stage`: a row for each part of a run. */
#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"
#include "view/totals.h"

struct table {
	FILE *file;
	const char *subject;
	enum cost_unit unit;
	const struct breakdown_part *parts;
	size_t count;
	uint64_t all_calls, all_cost;
	bool in_time_order;
};

static int by_rank(const void *left, const void *right, void *order)
{
	const struct breakdown_part *a = left, *b = right;
	int by_name = strcmp(a->name, b->name), by_calls = COMPARE(b->calls, a->calls) ?: by_name;

	switch (*(enum report_order *)order) {
	case ORDER_SELF:
		return COMPARE(b->self, a->self) ?: by_calls;
	case ORDER_TOTAL:
		return COMPARE(b->duration, a->duration) ?: by_calls;
	case ORDER_CALLS:
		return by_calls;
	default:
		return by_name;
	}
}

static void write_amount(const struct table *table, uint64_t value)
{
	char amount[AMOUNT_SIZE];

	fprintf(table->file, "%10s ", amount_format(value, table->unit, amount));
}

/* The untraced time before several runs has no one start. */
static void write_untraced_row(const struct table *table, const struct breakdown_part *part)
{
	if (part->runs == 1 && part->start >= part->untraced_before)
		write_amount(table, part->start - part->untraced_before);
	else
		fprintf(table->file, "%10s ", "-");
	write_amount(table, part->untraced_before);
	fprintf(table->file, "%10s %6s %10s  (untraced", "-", "", "-");
	if (!table->in_time_order)
		escape_line_between(table->file, ", before ", part->name, "");
	fputs(")\n", table->file);
}

static void write_text_row(const struct table *table, const struct breakdown_part *part)
{
	FILE *file = table->file;

	if (part->untraced_before)
		write_untraced_row(table, part);
	if (table->unit) {
		write_amount(table, part->start);
		write_amount(table, part->duration);
		write_amount(table, part->self);
		fprintf(file, "%5.1f%% %10" PRIu64, percent_of(part->self, table->all_cost),
			part->calls);
	} else {
		fprintf(file, "%10" PRIu64 " %5.1f%%", part->calls,
			percent_of(part->calls, table->all_calls));
	}
	escape_line_between(file, "  ", part->name, "");
	if (part->runs > 1)
		fprintf(file, " (%" PRIu64 " runs)", part->runs);
	fputc('\n', file);
}

static void write_text(const struct table *table)
{
	report_write_totals(table->file, table->all_calls, table->all_cost, table->unit);
	if (table->unit)
		fprintf(table->file, "%10s %10s %10s %6s %10s", "start", "duration", "self", "",
			"calls");
	else
		fprintf(table->file, "%10s %6s", "calls", "");
	fprintf(table->file, "  %s\n", table->subject);
	for (size_t i = 0; i < table->count; i++)
		write_text_row(table, &table->parts[i]);
}

static void write_json(const struct table *table)
{
	struct json json = { .file = table->file };

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < table->count; i++) {
		const struct breakdown_part *part = &table->parts[i];

		json_begin(&json, NULL, '{', JSON_INLINE);
		json_string(&json, table->subject, part->name);
		json_number(&json, "runs", part->runs);
		json_number(&json, "calls", part->calls);
		json_number(&json, "self", table->unit ? part->self : part->calls);
		if (table->unit) {
			json_number(&json, "start", part->start);
			json_number(&json, "duration", part->duration);
			json_number(&json, "untraced_before", part->untraced_before);
		}
		json_string(&json, "unit", cost_unit_name(table->unit));
		json_end(&json);
	}
	json_end(&json);
}

static void write_csv(const struct table *table)
{
	FILE *file = table->file;

	fprintf(file, "%s,runs,calls%s\n", table->subject,
		table->unit ? ",self,start,duration,untraced_before,unit" : "");
	for (size_t i = 0; i < table->count; i++) {
		const struct breakdown_part *part = &table->parts[i];

		quote_csv(file, part->name);
		fprintf(file, ",%" PRIu64 ",%" PRIu64, part->runs, part->calls);
		if (table->unit)
			fprintf(file, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s",
				part->self, part->start, part->duration, part->untraced_before,
				cost_unit_name(table->unit));
		fputc('\n', file);
	}
}

void breakdown_write(FILE *file, struct breakdown *breakdown, const char *subject,
		     const struct report_options *options)
{
	enum report_order order = options->order;
	struct table table = { .file = file,
			       .subject = subject,
			       .unit = breakdown->events->unit,
			       .parts = breakdown->parts.items,
			       .count = breakdown->parts.count,
			       .in_time_order = !options->order_given };

	for (size_t i = 0; i < table.count; i++) {
		table.all_calls += table.parts[i].calls;
		table.all_cost += table.parts[i].self;
	}
	if (options->order_given && table.count)
		qsort_r(breakdown->parts.items, table.count, sizeof(*table.parts), by_rank, &order);
	if (options->most_rows)
		table.count = MIN(table.count, options->most_rows);
	if (options->format == REPORT_TEXT)
		write_text(&table);
	else
		(options->format == REPORT_JSON ? write_json : write_csv)(&table);
}
