#include "common/analysis.h"

const struct cli_command gmon_command = {
	.name = "gmon",
	.summary = "Write gmon.out for gprof, as genprof does",
	.operands = "CAPTURE...",
	.min_operands = 1,
	.max_operands = CLI_ANY_NUMBER,
	.examples = "fwtrace gmon -e firmware.elf serial.log && gprof firmware.elf\n",
	.options = { gmon_options, filter_options, ANALYSIS_OPTION_GROUPS },
	.run = gmon_files_run,
};
