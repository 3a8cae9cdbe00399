#include "common/analysis.h"

const struct cli_command gmon_command = {
	.name = "gmon",
	.summary = "Write gmon.out for gprof, as genprof does",
	CLI_CAPTURES,
	.examples = "fwtrace gmon -e firmware.elf serial.log && gprof firmware.elf\n",
	.options = { gmon_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = gmon_files_run,
};
