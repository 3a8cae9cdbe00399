#include "view/info.h"

#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"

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

/* The trace's own summary also covers a dump that the calls were not taken from. */
static uint64_t count_gaps(const struct info *info)
{
	uint64_t gaps = info->trace->gaps;

	for (size_t i = 0; i < info->events->losses.count; i++)
		gaps += info->events->losses.items[i].gaps;
	return gaps;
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

static void write_losses(FILE *file, const struct events *events)
{
	for (size_t i = 0; i < events->losses.count; i++) {
		const struct loss *loss = &events->losses.items[i];

		fprintf(file, LABEL "%" PRIu64 ": %s", "", loss->gaps, loss->first.cause);
		if (loss->lost)
			fprintf(file, "; %" PRIu64 " %s%s lost", loss->lost, loss->first.lost_what,
				plural(loss->lost));
		if (loss->first.line)
			fprintf(file, " (first at line %" PRIu64 ")", loss->first.line);
		fputc('\n', file);
	}
}

void info_write_text(FILE *file, const struct info *info)
{
	const struct profile *profile = info->profile;
	char amount[AMOUNT_SIZE];

	fprintf(file, LABEL, "capture");
	escape_line(file, info->events->capture);
	fprintf(file, " (%s)\n", capture_kind_name(info->trace->info.kind));
	write_programs(file, profile->catalog);
	if (info->boots)
		fprintf(file, LABEL "%" PRIu64 "\n", "starts", info->boots);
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
	if (info->trace->info.buffers)
		fprintf(file, LABEL "%" PRIu64 "\n", "instructions", info->trace->instructions);
	fprintf(file, LABEL "%" PRIu64 "\n", "gaps", count_gaps(info));
	write_losses(file, info->events);
	if (info->trace->info.buffers)
		fputc('\n', file);
	capture_summary_print(info->trace, file);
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

static void write_json_losses(FILE *file, const struct events *events)
{
	fputs("  \"losses\": [", file);
	for (size_t i = 0; i < events->losses.count; i++) {
		const struct loss *loss = &events->losses.items[i];

		fprintf(file, "%s{\"cause\": ", i ? ", " : "");
		quote_json(file, loss->first.cause);
		fprintf(file, ", \"gaps\": %" PRIu64 ", \"first_line\": %" PRIu64, loss->gaps,
			loss->first.line);
		if (loss->lost)
			fprintf(file, ", \"lost\": %" PRIu64 ", \"of\": \"%ss\"", loss->lost,
				loss->first.lost_what);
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
		{ "gaps", count_gaps(info) },
		{ "arcs", count_arcs(profile) },
		{ "functions", count_functions(profile) },
		{ "starts", info->boots },
		{ "cores", info->stacks->cores.count },
	};

	fprintf(file, "{\n  \"kind\": \"%s\",\n", capture_kind_name(info->trace->info.kind));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		fprintf(file, "  \"%s\": %" PRIu64 ",\n", numbers[i].name, numbers[i].value);
	if (profile->unit)
		fprintf(file, "  \"cost\": %" PRIu64 ",\n  \"unit\": \"%s\",\n", profile->all_cost,
			cost_unit_name(profile->unit));
	write_json_programs(file, profile->catalog);
	write_json_losses(file, info->events);
	fputs("  \"sources\": ", file);
	capture_summary_print_json(info->trace, file);
	fputs("\n}\n", file);
}
