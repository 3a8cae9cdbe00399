#include "view/diff/diff.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/quote.h"

const char *const measure_names[MEASURE_COUNT] = {
	[MEASURE_SELF] = "self", [MEASURE_TOTAL] = "total", [MEASURE_CALLS] = "calls"
};

static char *format_percent(const uint64_t values[2], char text[AMOUNT_SIZE])
{
	if (values[OLD])
		snprintf(text, AMOUNT_SIZE, "%+.1f%%", percent_of(values[NEW], values[OLD]) - 100);
	else
		snprintf(text, AMOUNT_SIZE, "%s", values[NEW] ? "from 0" : "+0.0%");
	return text;
}

static char *format_difference(const uint64_t values[2], enum cost_unit unit,
			       char text[AMOUNT_SIZE + 1])
{
	text[0] = values[NEW] < values[OLD] ? '-' : '+';
	amount_format(MAX(values[OLD], values[NEW]) - MIN(values[OLD], values[NEW]), unit,
		      text + 1);
	return text;
}

char *diff_describe(const uint64_t values[2], enum cost_unit unit, char text[DIFF_SENTENCE_SIZE])
{
	char old[AMOUNT_SIZE], new[AMOUNT_SIZE], percent[AMOUNT_SIZE];
	bool includes_unit = unit == UNIT_NANOSECONDS;

	snprintf(text, DIFF_SENTENCE_SIZE, "%s -> %s%s%s (%s)",
		 amount_format(values[OLD], unit, old), amount_format(values[NEW], unit, new),
		 includes_unit ? "" : " ", includes_unit ? "" : cost_unit_name(unit),
		 format_percent(values, percent));
	return text;
}

static enum cost_unit unit_of(const struct comparison *comparison, enum measure measure)
{
	return measure == MEASURE_CALLS ? UNIT_NONE : comparison->unit;
}

static void write_text_row(FILE *file, const struct comparison *comparison,
			   const struct change *change, enum measure measure)
{
	const uint64_t *values = change_values(comparison, change, measure);
	const uint64_t *calls = change->values[MEASURE_CALLS];
	enum cost_unit unit = unit_of(comparison, measure);
	char text[AMOUNT_SIZE + 1];

	fprintf(file, "%11s", format_difference(values, unit, text));
	fprintf(file, " %9s",
		!change->ran[OLD] ? "new" :
		!change->ran[NEW] ? "gone" :
				    format_percent(values, text));
	for (int side = OLD; side <= NEW; side++)
		fprintf(file, " %10s",
			change->ran[side] ? amount_format(values[side], unit, text) : "-");
	if (unit && unit != UNIT_SAMPLES)
		fprintf(file, " %10" PRIu64 " %10" PRIu64, calls[OLD], calls[NEW]);
	escape_line_between(file, "  ", change->name, "");
	if (change->file)
		escape_line_between(file, " (", change->file, ")");
	if (change->stage)
		escape_line_between(file, " [", change->stage, "]");
	fputc('\n', file);
}

static void write_text_heading(FILE *file, const struct comparison *comparison,
			       enum measure measure)
{
	bool has_cost = unit_of(comparison, measure);
	const char *name = measure_names[has_cost ? measure : MEASURE_CALLS];
	int indent = 7 - (int)strlen(name);

	fprintf(file, "%11s %9s %*sold %s %*snew %s", "change", "", indent - 1, "", name,
		indent - 1, "", name);
	if (has_cost && comparison->unit != UNIT_SAMPLES)
		fprintf(file, " %10s %10s", "old calls", "new calls");
	fputs("  function\n", file);
}

static void write_text(FILE *file, const struct comparison *comparison,
		       const struct diff_options *options)
{
	char sentence[DIFF_SENTENCE_SIZE];
	uint64_t written = 0;

	fprintf(file, "In all: %s\n\n",
		diff_describe(change_values(comparison, &comparison->whole, MEASURE_TOTAL),
			      comparison->unit, sentence));
	for (size_t i = 0; i < comparison->changes.count; i++) {
		const struct change *change = &comparison->changes.items[i];
		const uint64_t *values = change_values(comparison, change, options->measure);

		if (values[OLD] == values[NEW])
			continue;
		if (!written)
			write_text_heading(file, comparison, options->measure);
		write_text_row(file, comparison, change, options->measure);
		if (++written == options->most_rows)
			break;
	}
	if (!written)
		fputs("No function changed.\n", file);
}

static enum measure first_measure(const struct comparison *comparison)
{
	return comparison->unit ? MEASURE_SELF : MEASURE_CALLS;
}

/* Samples give no counts of calls, which are the last measure. */
static int measures_end(const struct comparison *comparison)
{
	return comparison->unit == UNIT_SAMPLES ? MEASURE_CALLS : MEASURE_COUNT;
}

static void write_json_row(struct json *json, const struct comparison *comparison,
			   const struct change *change)
{
	json_begin(json, NULL, '{', JSON_INLINE);
	json_string(json, "function", change->name);
	if (change->stage)
		json_string(json, "stage", change->stage);
	if (change->file)
		json_string(json, "file", change->file);
	for (int side = OLD; side <= NEW; side++) {
		const char *key = side == OLD ? "old" : "new";

		if (!change->ran[side]) {
			json_literal(json, key, "null");
			continue;
		}
		json_begin(json, key, '{', JSON_INLINE);
		for (int i = first_measure(comparison); i < measures_end(comparison); i++)
			json_number(json, measure_names[i], change->values[i][side]);
		json_end(json);
	}
	json_string(json, "unit", cost_unit_name(comparison->unit));
	json_end(json);
}

static void write_json(FILE *file, const struct comparison *comparison, size_t count)
{
	struct json json = { .file = file };

	json_begin(&json, NULL, '[', JSON_LINES);
	for (size_t i = 0; i < count; i++)
		write_json_row(&json, comparison, &comparison->changes.items[i]);
	json_end(&json);
}

static void write_csv_row(FILE *file, const struct comparison *comparison,
			  const struct change *change)
{
	quote_csv(file, change->name);
	fputc(',', file);
	quote_csv(file, change->file ? change->file : "");
	for (int i = first_measure(comparison); i < measures_end(comparison); i++) {
		for (int side = OLD; side <= NEW; side++) {
			fputc(',', file);
			if (change->ran[side])
				fprintf(file, "%" PRIu64, change->values[i][side]);
		}
	}
	fprintf(file, ",%s", cost_unit_name(comparison->unit));
	if (change->stage) {
		fputc(',', file);
		quote_csv(file, change->stage);
	}
	fputc('\n', file);
}

static void write_csv(FILE *file, const struct comparison *comparison, size_t count)
{
	fputs("function,file", file);
	for (int i = first_measure(comparison); i < measures_end(comparison); i++)
		fprintf(file, ",old_%s,new_%s", measure_names[i], measure_names[i]);
	fputs(comparison->has_stages ? ",unit,stage\n" : ",unit\n", file);
	for (size_t i = 0; i < count; i++)
		write_csv_row(file, comparison, &comparison->changes.items[i]);
}

void diff_write(FILE *file, const struct comparison *comparison, const struct diff_options *options)
{
	size_t count =
		MIN(comparison->changes.count, options->most_rows ? options->most_rows : SIZE_MAX);

	if (options->format == REPORT_JSON)
		write_json(file, comparison, count);
	else if (options->format == REPORT_CSV)
		write_csv(file, comparison, count);
	else
		write_text(file, comparison, options);
}
