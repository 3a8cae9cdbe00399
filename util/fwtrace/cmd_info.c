#include "common/analysis.h"
#include "fwtrace/capture_info.h"

static int show(const struct profile *profile, const struct pipeline *pipeline)
{
	const struct info info = info_of(profile, pipeline);
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	(output_json ? info_write_json : info_write_text)(output.file, &info);
	return output_close(&output, 0);
}

static int run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true, .may_lack_calls = true };

	return analysis_profile(needs, count, captures, show);
}

const struct cli_command info_command = {
	.name = "info",
	.summary = "Say what a capture holds, its totals and its losses",
	CLI_ONE_CAPTURE,
	.examples = "fwtrace info serial.log\n"
		    "fwtrace info --json -e firmware.elf --core cortex-m7 buffer.bin\n",
	.options = { json_options, stage_filter_options, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
