#include "common/image_options.h"
#include "fwtrace/live_options.h"

static bool quiet;

static const struct cli_option options[] = {
	{ "quiet", 'q', NULL, "show neither the console nor the running counts", cli_set_flag,
	  &quiet },
	{ 0 },
};

static int run(int count, char **operands)
{
	int err = live_prepare();

	(void)count;
	(void)operands;
	if (err)
		return err;
	if (!recording.log_path)
		return diag_fail(&cli_diag, ERR_USAGE, "expected -o FILE, for the log");
	recording.text = quiet || !strcmp(recording.log_path, "-") ? NULL : stdout;
	recording.status = quiet ? NULL : stderr;
	return recorder_run(&recording, &cli_diag);
}

const struct cli_command record_command = {
	.name = "record",
	.summary = "Save what a board sends, from a serial port, TCP or a debug probe",
	.operands = LIVE_OPERANDS " -o FILE",
	.description =
		"It shows the console's text and counts calls, dumps and losses until Ctrl-C. Each\n"
		"byte is written as it arrives, and a lost port is opened again. A PATTERN is an\n"
		"extended regular expression, matched against lines of text and prompts.\n",
	.examples =
		"fwtrace record --port /dev/ttyUSB0 --baud 115200 -o boot.log\n"
		"fwtrace record --port /dev/ttyACM0 --send trace_dump --until-dump -o dump.log\n"
		"fwtrace record --tcp localhost:4444 --until 'login:' --time 60 -o boot.log\n"
		"fwtrace record --openocd localhost:6666 -e firmware.elf --read pcsr --time 10 -o pc.log\n"
		"fwtrace record --openocd localhost:6666 -e firmware.elf --read ring -o hung.bin\n",
	.options = { LIVE_OPTION_GROUPS, options, image_options },
	.run = run,
};
