#include "common/analysis.h"
#include "fwtrace/live_options.h"
#include "pipeline/live/top.h"

#define INTERVAL_MIN 0.05
#define INTERVAL_MAX 3600

static struct top_display_options showing = { .interval = 1, .window = 5 };

static const char *set_order(void *target, const char *value)
{
	static const char *const names[] = {
		[TOP_BY_SELF] = "self", [TOP_BY_TOTAL] = "total", [TOP_BY_CALLS] = "calls"
	};

	return CLI_CHOOSE((enum top_order *)target, value, names) ? NULL : "self, total or calls";
}

static const struct cli_option options[] = {
	{ "window", 0, "SECONDS", "how far back the figures go (default: 5)", live_set_seconds,
	  &showing.window },
	{ "interval", 0, "SECONDS", "the time between updates (default: 1)", live_set_seconds,
	  &showing.interval },
	{ "sort", 0, "self|total|calls", "the order of the functions (default: self)", set_order,
	  &showing.order },
	{ "top", 0, "N", "the most rows in each table (default: what fits a terminal, else 20)",
	  cli_set_number, &showing.rows },
	{ 0 },
};

static int run(int count, char **operands)
{
	struct pipeline_options decoding;

	(void)count;
	(void)operands;
	if (showing.interval < INTERVAL_MIN || showing.interval > INTERVAL_MAX ||
	    showing.window > TOP_INTERVALS_MAX * showing.interval)
		return diag_fail(
			&cli_diag, ERR_USAGE,
			"--interval takes %g to %d seconds, and --window at most %d intervals",
			INTERVAL_MIN, INTERVAL_MAX, TOP_INTERVALS_MAX);
	if (recording.log_path && !strcmp(recording.log_path, "-"))
		return diag_fail(&cli_diag, ERR_USAGE,
				 "standard output has the table; give -o a file");

	int err = live_prepare();

	if (!err)
		err = analysis_choose(
			(struct analysis_needs){ .image_if_it_matches = true,
						 .images = recording.link.probe.images },
			&decoding);
	showing.file = stdout;
	showing.source = recording.link.name;
	return err ? err : top_run(&recording, &decoding, &showing, &cli_diag);
}

const struct cli_command top_command = {
	.name = "top",
	.summary = "Show the hottest functions, tasks and interrupts of a running board",
	.operands = LIVE_OPERANDS,
	.description =
		"It reads whatever 'fwtrace record' can, and with -o it saves the capture too. Keys:\n"
		"q quits, s changes the order, and a switches to the whole run and back.\n",
	.examples = "fwtrace top -e firmware.elf --port /dev/ttyUSB0\n"
		    "fwtrace top -e firmware.elf --openocd localhost:6666 --read pcsr -o pc.log\n",
	.options = { options, LIVE_OPTION_GROUPS, image_options, analysis_options,
		     coresight_options },
	.run = run,
};
