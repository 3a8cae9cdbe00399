#include "common/analysis.h"
#include "view/flame/flame.h"

static bool folded;
static const char *title;

static const struct cli_option options[] = {
	{ "folded", 0, NULL, "write folded stacks, for speedscope and other tools", cli_set_flag,
	  &folded },
	{ "title", 0, "TEXT", "the picture's heading; by default the capture's name",
	  cli_set_string, &title },
	{ 0 },
};

static int choose_format(void)
{
	const char *dot = output_path ? strrchr(basename(output_path), '.') : NULL;

	if (!dot || folded || !strcasecmp(dot, ".svg"))
		return 0;
	folded = !strcasecmp(dot, ".folded") || !strcasecmp(dot, ".txt");
	return folded ? 0 :
			diag_fail(&cli_diag, ERR_USAGE,
				  "%s: the name must end in .svg, .folded or .txt", output_path);
}

static void write_picture(FILE *file, const struct stack_tree *tree, int count, char **captures)
{
	const char *name = basename(captures[0]);
	char heading[256];

	if (!name[0])
		name = captures[0];
	if (count > 1)
		snprintf(heading, sizeof(heading), "%.200s and %d more", name, count - 1);
	else
		snprintf(heading, sizeof(heading), "%s", strcmp(name, "-") ? name : "Flame graph");
	flame_write_svg(file, tree, title ? title : heading);
}

static int show(const struct stack_tree *tree, int count, char **captures)
{
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	if (folded) {
		/* Folded stacks have no field for the unit. */
		diag_note(&cli_diag, "the weights are in %s", cost_unit_name(tree->events->unit));
		err = flame_write_folded(output.file, tree);
	} else {
		write_picture(output.file, tree, count, captures);
	}
	return output_close(&output, err);
}

static int run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true,
					      .shows_totals = true,
					      .nests_records = true };
	struct pipeline pipeline;
	struct stack_tree tree = { .events = &pipeline.events };
	const struct event_sink sink = stack_tree_sink(&tree);
	int err = choose_format();

	if (err)
		return err;
	err = analysis_run(&pipeline, &sink, needs, count, captures);
	if (!err)
		err = stack_tree_finish(&tree);
	if (!err)
		err = show(&tree, count, captures);
	stack_tree_free(&tree);
	pipeline_free(&pipeline);
	return err;
}

const struct cli_command flame_command = {
	.name = "flame",
	.summary = "Draw a flame graph, with zoom and search",
	CLI_CAPTURES,
	.description = "Open the SVG in a browser. Several captures are added up.\n",
	.examples = "fwtrace flame -e firmware.elf -o boot.svg serial.log\n"
		    "fwtrace flame -e firmware.elf --function dram_init --folded serial.log\n",
	.options = { options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
