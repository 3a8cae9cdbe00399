#include "common/coresight_options.h"
#include "common/image_options.h"
#include "pipeline/pipeline.h"

static const char *directory;

static const struct cli_option options[] = {
	{ "output", 'o', "DIR", "the directory to write; required", cli_set_string, &directory },
	{ 0 },
};

static int run(int count, char **operands)
{
	(void)count;
	if (!directory || !directory[0] || !strcmp(directory, "-"))
		return diag_fail(&cli_diag, ERR_USAGE, "expected -o DIR");

	int err = images_open(&capture_options.images);

	return err ? err : snapshot_write(operands[0], &capture_options, directory, &cli_diag);
}

const struct cli_command snapshot_command = {
	.name = "snapshot",
	.summary = "Save a CoreSight trace as a snapshot, for Arm DS and OpenCSD",
	.operands = "-o DIR CAPTURE",
	.min_operands = 1,
	.max_operands = 1,
	.description = "The snapshot holds the trace, its registers and the code of the images.\n",
	.examples = "fwtrace snapshot -e firmware.elf -o snapshot serial.log\n"
		    "fwtrace snapshot -e firmware.elf --core cortex-a9 -o snapshot etb.bin\n",
	.options = { options, image_options, coresight_options },
	.run = run,
};
