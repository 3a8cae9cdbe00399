#include "fwtrace/line_views.h"
#include "view/lines/views.h"

static struct callgrind_options callgrind = { .paths = &source_remaps,
					      .selection = &source_selection };

static const struct cli_option options[] = {
	{ "instructions", 0, NULL, "give the cost of each instruction, for the machine code view",
	  cli_set_flag, &callgrind.by_instruction },
	{ 0 },
};

static int write_result(FILE *file, const struct code_profile *code)
{
	if (!code->instructions.count && callgrind.by_instruction)
		return diag_fail(
			&cli_diag, ERR_EMPTY,
			"--instructions needs instruction trace; CONFIG_TRACE_ETM=y records it");
	if (!code->calls.unit)
		diag_note(
			&cli_diag,
			"the capture has no time, so costs are numbers of calls; " HOW_TO_RECORD_TIME);
	else if (!code->instructions.count)
		line_view_note_records("the costs of functions and of calls");
	return callgrind_write(file, code, &callgrind);
}

static int run(int count, char **captures)
{
	return line_view_run(
		(struct analysis_needs){ .image_if_it_matches = true, .shows_totals = true }, count,
		captures, write_result);
}

const struct cli_command callgrind_command = {
	.name = "callgrind",
	.summary = "Write the costs of lines and calls for KCachegrind",
	CLI_CAPTURES,
	.examples = "fwtrace callgrind -e firmware.elf -o callgrind.out serial.log\n"
		    "kcachegrind callgrind.out\n",
	.options = { options, source_options, LINE_VIEW_OPTION_GROUPS },
	.run = run,
};
