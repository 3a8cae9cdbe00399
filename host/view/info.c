#include "view/totals.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/quote.h"
#include "view/amount.h"

#define LABEL "%-14s"
/* Shown as the protocol of a trace ID that was not decoded. */
#define NOT_DECODED "other"

/* A UART sends ten bits for each byte. */
static double seconds_at_115200(uint64_t bytes)
{
	return (double)bytes * 10 / 115200;
}

static size_t count_functions(const struct profile *profile)
{
	size_t count = 0;

	for (size_t i = 0; i < profile->functions.count; i++)
		count += profile->functions.items[i].seen;
	return count;
}

static size_t count_arcs(const struct profile *profile)
{
	size_t count = 0;

	for (size_t i = 0; i < profile->calls.count; i++)
		count += profile->calls.items[i].count != 0;
	return count;
}

static bool is_listed(const struct catalog *catalog, const struct program *program)
{
	return program->image || program->build_id.size ||
	       (catalog->has_stages && program->is_stage);
}

static void write_programs(FILE *file, const struct catalog *catalog)
{
	char id[2 * BUILD_ID_MAX + 1];

	for (size_t i = 0; i < catalog->programs.count; i++) {
		const struct program *program = catalog->programs.items[i];

		if (!is_listed(catalog, program))
			continue;
		fprintf(file, LABEL, "image");
		escape_line(file, program->image ? program->image->path : "not given");
		if (program->build_id.size)
			fprintf(file, ", build ID %s", build_id_format(&program->build_id, id));
		if (catalog->has_stages && program->is_stage)
			escape_line_between(file, ", stage ", program->name, "");
		fputc('\n', file);
	}
}

/* Losses in instruction trace are left to the table of sources. */
static void write_losses(FILE *file, const struct losses *losses)
{
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];
		const struct loss *loss = &losses->of[cause];

		if (gap_cause_is_in_trace(cause))
			continue;
		fprintf(file, LABEL "%" PRIu64 ": %s", "", loss->gaps, gap_cause_text(cause));
		if (loss->calls_lost)
			fprintf(file, "; %" PRIu64 " %s%s lost", loss->calls_lost,
				gap_cause_noun(cause), plural(loss->calls_lost));
		if (loss->first_line)
			fprintf(file, " (first at line %" PRIu64 ")", loss->first_line);
		fputc('\n', file);
	}
}

void source_table_write(FILE *file, const struct trace_totals *totals)
{
	fprintf(file, "%-4s %-8s %11s %11s %13s %11s %9s %10s  %s\n", "ID", "protocol", "bytes",
		"packets", "instructions", "sync points", "overflows", "bytes lost", "source");
	for (size_t i = 0; i < totals->sources.count; i++) {
		const struct source_totals *source = &totals->sources.items[i];
		const struct source_stats *stats = &source->stats;

		fprintf(file,
			"0x%02x %-8s %11" PRIu64 " %11" PRIu64 " %13" PRIu64 " %11" PRIu64
			" %9" PRIu64 " %10" PRIu64 "  ",
			source->id, source->protocol, stats->bytes, stats->packets,
			stats->instructions, stats->sync_points, stats->overflows,
			stats->bytes_lost);
		escape_line_between(file, "", source->name, "\n");
	}
	for (unsigned int id = 0; id < SOURCE_ID_COUNT; id++) {
		uint64_t bytes = totals->skipped_bytes[id] + totals->undescribed_bytes[id];

		if (bytes)
			fprintf(file, "0x%02x %-8s %11" PRIu64 " %11s %13s %11s %9s %10s  (%s)\n",
				id, NOT_DECODED, bytes, "-", "-", "-", "-", "-",
				totals->skipped_bytes[id] ? "skipped" : "not described");
	}
}

void info_write_text(FILE *file, const struct info *info)
{
	const struct profile *profile = info->profile;
	char amount[AMOUNT_SIZE];

	fprintf(file, LABEL, "capture");
	escape_line(file, info->events->capture);
	fprintf(file, " (%s)\n", info->capture_kind);
	write_programs(file, profile->catalog);
	if (info->events->boots)
		fprintf(file, LABEL "%" PRIu64 "\n", "starts", info->events->boots);
	fprintf(file, LABEL "%" PRIu64 "\n", "calls", profile->all_calls);
	if (info->events->threshold.ns)
		fprintf(file, LABEL "%s, which hid %" PRIu64 " call%s\n", "threshold",
			amount_format(info->events->threshold.ns, UNIT_NANOSECONDS, amount),
			info->events->threshold.hidden_calls,
			plural(info->events->threshold.hidden_calls));
	fprintf(file, LABEL "%zu\n", "arcs", count_arcs(profile));
	if (profile->catalog->programs.count && profile->catalog->programs.items[0]->image)
		fprintf(file, LABEL "%zu\n", "functions", count_functions(profile));
	if (info->stacks->cores.count)
		fprintf(file, LABEL "%zu\n", "cores", info->stacks->cores.count);
	if (profile->unit && profile->unit != UNIT_INSTRUCTIONS)
		fprintf(file, LABEL "%s\n", cost_quantity_name(profile->unit),
			amount_format(profile->all_cost, profile->unit, amount));
	if (info->has_trace)
		fprintf(file, LABEL "%" PRIu64 "\n", "instructions", info->trace->instructions);
	if (info->log_size)
		fprintf(file, LABEL "%" PRIu64 " bytes, %.2f s at 115200 baud\n", "log",
			info->log_size, seconds_at_115200(info->log_size));
	fprintf(file, LABEL "%" PRIu64 "\n", "gaps", losses_gap_count(&info->events->losses));
	write_losses(file, &info->events->losses);
	if (info->has_trace) {
		fputc('\n', file);
		source_table_write(file, info->trace);
	}
}

static void write_json_programs(struct json *json, const struct catalog *catalog)
{
	char id[2 * BUILD_ID_MAX + 1];

	json_begin(json, "images", '[', JSON_INLINE);
	for (size_t i = 0; i < catalog->programs.count; i++) {
		const struct program *program = catalog->programs.items[i];

		if (!is_listed(catalog, program))
			continue;
		json_begin(json, NULL, '{', JSON_INLINE);
		json_string(json, "build_id", build_id_format(&program->build_id, id));
		if (program->image)
			json_string(json, "path", program->image->path);
		if (catalog->has_stages && program->is_stage)
			json_string(json, "stage", program->name);
		json_end(json);
	}
	json_end(json);
}

static void write_json_losses(struct json *json, const struct losses *losses)
{
	json_begin(json, "losses", '[', JSON_INLINE);
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];
		const struct loss *loss = &losses->of[cause];

		if (gap_cause_is_in_trace(cause))
			continue;
		json_begin(json, NULL, '{', JSON_INLINE);
		json_string(json, "cause", gap_cause_text(cause));
		json_number(json, "gaps", loss->gaps);
		json_number(json, "first_line", loss->first_line);
		if (loss->calls_lost) {
			char nouns[16];

			snprintf(nouns, sizeof(nouns), "%ss", gap_cause_noun(cause));
			json_number(json, "lost", loss->calls_lost);
			json_string(json, "of", nouns);
		}
		json_end(json);
	}
	json_end(json);
}

static void write_json_source(struct json *json, const struct source_totals *source)
{
	json_begin(json, NULL, '{', JSON_INLINE);
	json_number(json, "id", source->id);
	json_string(json, "name", source->name);
	json_string(json, "protocol", source->protocol);
	json_number(json, "bytes", source->stats.bytes);
	json_number(json, "packets", source->stats.packets);
	json_number(json, "instructions", source->stats.instructions);
	json_number(json, "sync_points", source->stats.sync_points);
	json_number(json, "overflows", source->stats.overflows);
	json_number(json, "bytes_lost", source->stats.bytes_lost);
	json_number(json, "gaps", losses_gap_count(&source->stats.losses));
	json_end(json);
}

void source_table_write_json(struct json *json, const struct trace_totals *totals)
{
	json_begin(json, "sources", '[', JSON_LINES);
	for (size_t i = 0; i < totals->sources.count; i++)
		write_json_source(json, &totals->sources.items[i]);
	for (unsigned int id = 0; id < SOURCE_ID_COUNT; id++) {
		const struct source_totals source = {
			.id = id,
			.protocol = NOT_DECODED,
			.stats.bytes = totals->skipped_bytes[id] + totals->undescribed_bytes[id]
		};

		if (source.stats.bytes)
			write_json_source(json, &source);
	}
	json_end(json);
}

void info_write_json(FILE *file, const struct info *info)
{
	const struct profile *profile = info->profile;
	struct json json = { .file = file };

	json_begin(&json, NULL, '{', JSON_LINES);
	json_string(&json, "kind", info->capture_kind);
	json_number(&json, "calls", profile->all_calls);
	json_number(&json, "instructions", info->trace->instructions);
	json_number(&json, "gaps", losses_gap_count(&info->events->losses));
	json_number(&json, "arcs", count_arcs(profile));
	json_number(&json, "functions", count_functions(profile));
	json_number(&json, "starts", info->events->boots);
	json_number(&json, "cores", info->stacks->cores.count);
	if (profile->unit) {
		json_number(&json, "cost", profile->all_cost);
		json_string(&json, "unit", cost_unit_name(profile->unit));
	}
	if (info->events->threshold.ns) {
		json_number(&json, "min_ns", info->events->threshold.ns);
		json_number(&json, "hidden_calls", info->events->threshold.hidden_calls);
	}
	if (info->log_size) {
		json_number(&json, "log_bytes", info->log_size);
		json_fixed(&json, "seconds_at_115200",
			   (uint64_t)(1000 * seconds_at_115200(info->log_size) + 0.5), 3);
	}
	write_json_programs(&json, profile->catalog);
	write_json_losses(&json, &info->events->losses);
	source_table_write_json(&json, info->trace);
	json_end(&json);
}
