#include "common/cli.h"
#include "common/coresight_options.h"
#include "common/image_options.h"
#include "pipeline/pipeline.h"
#include "view/listing/flow_listing.h"

static bool ranges;

static const struct cli_option options[] = {
	{ "ranges", 0, NULL, "print ID START END COUNT for each run of instructions", cli_set_flag,
	  &ranges },
	{ 0 },
};

static int run(int count, char **operands)
{
	static struct line_writer writer;
	static struct flow_listing listing;
	const struct flow_listing_style style = { ranges, .events = !ranges, .details = true };
	const struct decode_sink sink = { .begin = flow_listing_begin,
					  .ctx = &listing,
					  .flow = &listing.sink };
	struct capture_summary summary;
	struct output output;
	int err;

	(void)count;
	if ((err = images_open(&capture_options.images)) || (err = result_open(&output)))
		return err;
	line_writer_init(&writer, &output);
	flow_listing_init(&listing, style, &writer, &summary.info);
	err = listing_run(operands[0], &capture_options, &sink, &writer, &summary);
	flow_listing_free(&listing);
	capture_summary_free(&summary);
	return output_close(&output, err);
}

const struct cli_command flow_command = {
	.name = "flow",
	.summary = "List every instruction that a CoreSight trace saw",
	CLI_ONE_CAPTURE,
	.description =
		"Each line has the function, the source line and the disassembly, as far as the\n"
		"images tell. Exceptions, contexts, timestamps and gaps get lines of their own.\n",
	.examples = "fwtrace flow -e firmware.elf serial.log\n"
		    "fwtrace flow -e firmware.elf --core cortex-m7 etf.bin\n"
		    "fwtrace flow --ranges --id 0x12 snapshot/\n",
	.options = { options, image_options, coresight_options, output_options },
	.run = run,
};
