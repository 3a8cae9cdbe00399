#include "common/analysis.h"
#include "view/diff/diff.h"

#define REGRESSIONS_LISTED 10

struct capture {
	struct cli_strings elf_files, symbol_files;
	struct address_map images;
	struct pipeline pipeline;
	struct profile profile;
	struct event_sink sink;
};

static struct capture sides[2];
static struct diff_options diff;
static struct growth_limit limit = { .percent = -1, .noise_percent = 1 };
static bool csv, allow_losses;

static const char *set_measure(void *target, const char *value)
{
	return CLI_CHOOSE((enum measure *)target, value, measure_names) ? NULL :
									  "self, total or calls";
}

static const struct cli_option options[] = {
	{ "old-elf", 0, "ELF[@OFFSET]", "an image for OLD alone, in place of -e; repeatable",
	  cli_add_string, &sides[OLD].elf_files },
	{ "new-elf", 0, "ELF[@OFFSET]", "the same for NEW", cli_add_string, &sides[NEW].elf_files },
	{ "old-symbols", 0, "FILE[@OFFSET]", "a symbol table for OLD alone", cli_add_string,
	  &sides[OLD].symbol_files },
	{ "new-symbols", 0, "FILE[@OFFSET]", "the same for NEW", cli_add_string,
	  &sides[NEW].symbol_files },
	{ "sort", 0, "KEY", "compare self (the default), total or calls", set_measure,
	  &diff.measure },
	{ "top", 0, "N", "only the first N rows", cli_set_number, &diff.most_rows },
	{ "fail-over", 0, "PERCENT", "exit 3 if the whole, or a function's total, grew by more",
	  cli_set_real, &limit.percent },
	{ "noise", 0, "PERCENT", "but let a function grow by this much of the whole; by default 1",
	  cli_set_real, &limit.noise_percent },
	{ "allow-losses", 0, NULL, "let --fail-over pass although a capture lost data",
	  cli_set_flag, &allow_losses },
	{ "csv", 0, NULL, "write CSV", cli_set_flag, &csv },
	{ 0 },
};

static int read_side(struct capture *side, char **path)
{
	struct analysis_needs needs = { .image_if_it_matches = true, .shows_totals = true };
	int err = 0;

	for (size_t i = 0; !err && i < side->elf_files.list.count; i++)
		err = images_add(&side->images, side->elf_files.list.items[i], true);
	for (size_t i = 0; !err && i < side->symbol_files.list.count; i++)
		err = images_add(&side->images, side->symbol_files.list.items[i], false);
	if (!err)
		err = images_check(&side->images);
	if (side->images.mappings.count)
		needs.images = &side->images;
	side->sink = profile_flat_sink(&side->profile);
	if (!err)
		err = analysis_run(&side->pipeline, &side->sink, needs, 1, path);
	return err ? err : profile_finish(&side->profile, &side->pipeline.events);
}

static int check_units(void)
{
	const struct events *old = &sides[OLD].pipeline.events, *new = &sides[NEW].pipeline.events;

	if (old->unit == new->unit)
		return 0;
	if ((old->unit && new->unit) || old->samples || new->samples)
		return diag_fail(
			&cli_diag, ERR_FORMAT,
			"%s is in %s and %s in %s, which cannot be compared; for instruction trace, --cost chooses the unit",
			old->capture, cost_unit_name(old->unit), new->capture,
			cost_unit_name(new->unit));
	diag_note(&cli_diag, "%s has no time, so only calls are compared; " HOW_TO_RECORD_TIME,
		  old->unit ? new->capture : old->capture);
	sides[OLD].profile.unit = sides[NEW].profile.unit = UNIT_NONE;
	return 0;
}

/* What is missing from either capture could hide any growth. */
static bool can_be_judged(const struct events *events, const struct change *whole, int side)
{
	if (!whole->values[MEASURE_CALLS][side] && !whole->values[MEASURE_TOTAL][side]) {
		diag_note(&cli_diag, "--fail-over fails: %s has nothing to compare",
			  events->capture);
		return false;
	}
	return analysis_may_judge(events, "--fail-over", allow_losses);
}

static int check_limit(struct comparison *comparison)
{
	char sentence[DIFF_SENTENCE_SIZE];
	size_t regressions = 0;

	comparison_sort(comparison, MEASURE_TOTAL);
	for (size_t i = 0; i <= comparison->changes.count; i++) {
		const struct change *change =
			i ? &comparison->changes.items[i - 1] : &comparison->whole;

		if (change_exceeds(comparison, change, limit) && regressions++ < REGRESSIONS_LISTED)
			diag_summary(&cli_diag, "over the limit of %g%%: %s%s%s: %s", limit.percent,
				     i ? change->name : "in all", change->stage ? " in " : "",
				     change->stage ? change->stage : "",
				     diff_describe(change_values(comparison, change, MEASURE_TOTAL),
						   comparison->unit, sentence));
	}
	if (regressions > REGRESSIONS_LISTED)
		diag_note(&cli_diag, "and %zu more", regressions - REGRESSIONS_LISTED);

	bool passes = !regressions;

	for (int side = OLD; side <= NEW; side++)
		passes &= can_be_judged(&sides[side].pipeline.events, &comparison->whole, side);
	return passes ? 0 : EXIT_OVER_LIMIT;
}

static int show(struct comparison *comparison)
{
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	comparison_sort(comparison, diff.measure);
	diff_write(output.file, comparison, &diff);
	err = output_close(&output, 0);
	return err || limit.percent < 0 ? err : check_limit(comparison);
}

static int run(int count, char **captures)
{
	struct comparison comparison = { 0 };
	int result = 0;

	if (csv && output_json)
		return diag_fail(&cli_diag, ERR_USAGE, "give only one of --csv and --json");
	if (!strcmp(captures[OLD], "-") && !strcmp(captures[NEW], "-"))
		return diag_fail(&cli_diag, ERR_USAGE, "only one capture can be standard input");
	diff.format = csv ? REPORT_CSV : output_json ? REPORT_JSON : REPORT_TEXT;
	for (int side = 0; !result && side < count; side++)
		result = read_side(&sides[side], &captures[side]);
	if (!result)
		result = check_units();
	if (!result)
		result = comparison_build(&comparison, &sides[OLD].profile, &sides[NEW].profile);
	if (!result)
		result = show(&comparison);
	comparison_free(&comparison);
	for (int side = 0; side < count; side++) {
		profile_free(&sides[side].profile);
		pipeline_free(&sides[side].pipeline);
	}
	return result;
}

const struct cli_command diff_command = {
	.name = "diff",
	.summary = "Say what got slower between two captures",
	.operands = "OLD NEW",
	.min_operands = 2,
	.max_operands = 2,
	.description =
		"Functions are paired by name, so the captures may be of different builds.\n",
	.examples = "fwtrace diff -e firmware.elf cold.log warm.log\n"
		    "fwtrace diff --old-elf v1.elf --new-elf v2.elf --fail-over 5 v1.log v2.log\n",
	.options = { options, json_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
