#include "fwtrace/line_views.h"
#include "view/lines/views.h"

static struct annotate_options annotate = { .paths = &source_remaps, .context = 3 };
static bool disassemble_lines;

static const struct cli_option options[] = {
	{ "disassemble", 'd', NULL, "list each line's instructions under it", cli_set_flag,
	  &disassemble_lines },
	{ "top", 0, "N", "only a table of the N costliest lines", cli_set_number,
	  &annotate.most_lines },
	{ "context", 0, "N", "lines to show around those that ran (default: 3)", cli_set_number,
	  &annotate.context },
	{ "all", 0, NULL, "show whole files, and those that never ran", cli_set_flag,
	  &annotate.all },
	{ 0 },
};

static int write_result(FILE *file, const struct code_profile *code)
{
	struct disassembly disassembly = { 0 };
	struct line_profile lines;
	int err = line_profile_build(&lines, code, &source_selection);

	if (!err && lines.from_records && disassemble_lines)
		err = diag_fail(
			&cli_diag, ERR_EMPTY,
			"--disassemble needs instruction trace; CONFIG_TRACE_ETM=y records it");
	if (!err && lines.from_records)
		line_view_note_records("the lines where functions start and are called");
	if (!err && disassemble_lines)
		err = disassembly_build(&disassembly, code);
	if (!err)
		err = (output_json ? annotate_write_json : annotate_write)(file, &lines,
									   &disassembly, &annotate);
	disassembly_free(&disassembly);
	line_profile_free(&lines);
	return err;
}

static int run(int count, char **captures)
{
	return line_view_run((struct analysis_needs){ .image = true, .shows_totals = true }, count,
			     captures, write_result);
}

const struct cli_command annotate_command = {
	.name = "annotate",
	.summary = "Show the source, with each line's count and cost",
	CLI_CAPTURES,
	.examples = "fwtrace annotate -e firmware.elf --top 10 serial.log\n"
		    "fwtrace annotate -e firmware.elf --function crc32 -d serial.log\n",
	.options = { options, source_options, json_options, LINE_VIEW_OPTION_GROUPS },
	.run = run,
};
