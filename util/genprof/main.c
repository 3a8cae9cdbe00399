#include "common/analysis.h"

static const struct cli_command command = {
	.summary = "Turn a console log into gmon.out, for gprof",
	.operands = "LOG...",
	.min_operands = 1,
	.max_operands = CLI_ANY_NUMBER,
	.description =
		"A log of several images gives one file for each. The ELF is needed for a CoreSight\n"
		"dump, for a relocated image and to settle inlined calls. Without -e, $FWTRACE_ELF or\n"
		"the last image built here is used if the log has its build ID.\n",
	.examples = "genprof serial.log\n"
		    "gprof firmware.elf | gprof2dot -e0 -n0 | dot -Tpng -o output.png\n",
	.options = { gmon_options, ANALYSIS_OPTION_GROUPS },
	.run = gmon_files_run,
};

int main(int argc, char **argv)
{
	return cli_main("genprof", &command, argc, argv);
}
