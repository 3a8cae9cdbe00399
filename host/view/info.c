#include "view/info.h"

#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"
#include "view/source_table.h"

#define LABEL "%-14s"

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

static bool is_identified(const struct program *program)
{
	return program->image || program->build_id.size;
}

static void write_programs(FILE *file, const struct catalog *catalog)
{
	char id[2 * BUILD_ID_MAX + 1];

	for (size_t i = 0; i < catalog->programs.count; i++) {
		const struct program *program = catalog->programs.items[i];

		if (!is_identified(program))
			continue;
		fprintf(file, LABEL, "image");
		escape_line(file, program->image ? program->image->path : "not given");
		if (program->build_id.size)
			fprintf(file, ", build ID %s", build_id_format(&program->build_id, id));
		fputc('\n', file);
	}
}

/* The table of sources has those in instruction trace. */
static void write_losses(FILE *file, const struct losses *losses)
{
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];
		const struct loss *loss = &losses->of[cause];

		if (gap_cause_is_in_trace(cause))
			continue;
		fprintf(file, LABEL "%" PRIu64 ": %s", "", loss->gaps, gap_cause_text(cause));
		if (loss->calls_lost)
			fprintf(file, "; %" PRIu64 " call%s lost", loss->calls_lost,
				plural(loss->calls_lost));
		if (loss->first_line)
			fprintf(file, " (first at line %" PRIu64 ")", loss->first_line);
		fputc('\n', file);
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
	fprintf(file, LABEL "%zu\n", "arcs", count_arcs(profile));
	if (profile->catalog->programs.count && profile->catalog->programs.items[0]->image)
		fprintf(file, LABEL "%zu\n", "functions", count_functions(profile));
	if (info->stacks->cores.count)
		fprintf(file, LABEL "%zu\n", "cores", info->stacks->cores.count);
	if (profile->unit && profile->unit != UNIT_INSTRUCTIONS)
		fprintf(file, LABEL "%s\n",
			profile->unit == UNIT_NANOSECONDS ? "time" : cost_unit_name(profile->unit),
			amount_format(profile->all_cost, profile->unit, amount));
	if (info->has_trace)
		fprintf(file, LABEL "%" PRIu64 "\n", "instructions", info->trace->instructions);
	fprintf(file, LABEL "%" PRIu64 "\n", "gaps", losses_gap_count(&info->events->losses));
	write_losses(file, &info->events->losses);
	if (info->has_trace) {
		fputc('\n', file);
		source_table_write(file, info->trace);
	}
}

static void write_json_programs(FILE *file, const struct catalog *catalog)
{
	char id[2 * BUILD_ID_MAX + 1];
	const char *separator = "";

	fputs("  \"images\": [", file);
	for (size_t i = 0; i < catalog->programs.count; i++) {
		const struct program *program = catalog->programs.items[i];

		if (!is_identified(program))
			continue;
		fprintf(file, "%s{\"build_id\": \"%s\"", separator,
			build_id_format(&program->build_id, id));
		if (program->image) {
			fputs(", \"path\": ", file);
			quote_json(file, program->image->path);
		}
		fputc('}', file);
		separator = ", ";
	}
	fputs("],\n", file);
}

static void write_json_losses(FILE *file, const struct losses *losses)
{
	size_t written = 0;

	fputs("  \"losses\": [", file);
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];
		const struct loss *loss = &losses->of[cause];

		if (gap_cause_is_in_trace(cause))
			continue;
		fprintf(file, "%s{\"cause\": ", written++ ? ", " : "");
		quote_json(file, gap_cause_text(cause));
		fprintf(file, ", \"gaps\": %" PRIu64 ", \"first_line\": %" PRIu64, loss->gaps,
			loss->first_line);
		if (loss->calls_lost)
			fprintf(file, ", \"lost\": %" PRIu64 ", \"of\": \"calls\"",
				loss->calls_lost);
		fputc('}', file);
	}
	fputs("],\n", file);
}

void info_write_json(FILE *file, const struct info *info)
{
	const struct profile *profile = info->profile;
	const struct {
		const char *name;
		uint64_t value;
	} numbers[] = {
		{ "calls", profile->all_calls },
		{ "instructions", info->trace->instructions },
		{ "gaps", losses_gap_count(&info->events->losses) },
		{ "arcs", count_arcs(profile) },
		{ "functions", count_functions(profile) },
		{ "starts", info->events->boots },
		{ "cores", info->stacks->cores.count },
	};

	fprintf(file, "{\n  \"kind\": \"%s\",\n", info->capture_kind);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		fprintf(file, "  \"%s\": %" PRIu64 ",\n", numbers[i].name, numbers[i].value);
	if (profile->unit)
		fprintf(file, "  \"cost\": %" PRIu64 ",\n  \"unit\": \"%s\",\n", profile->all_cost,
			cost_unit_name(profile->unit));
	write_json_programs(file, profile->catalog);
	write_json_losses(file, &info->events->losses);
	fputs("  \"sources\": ", file);
	source_table_write_json(file, info->trace);
	fputs("\n}\n", file);
}
