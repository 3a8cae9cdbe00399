#include "common/cli.h"
#include "common/coresight_options.h"
#include "common/image_options.h"
#include "pipeline/pipeline.h"
#include "view/listing/packet_listing.h"

static struct line_writer writer;
static struct packet_listing listing = { .writer = &writer };

static const char *set_frames(void *target, const char *value)
{
	*(enum formatter_detail *)target = value ? LIST_FRAMES_PACKED : LIST_FRAMES_DATA;
	return value && strcmp(value, "packed") ? "'packed' or no value" : NULL;
}

static const struct cli_option options[] = {
	{ "bytes", 0, NULL, "show each packet's bytes", cli_set_flag, &listing.with_bytes },
	{ "frames", 0, "[=packed]",
	  "show each formatter frame's data; with 'packed', its bytes too", set_frames,
	  &listing.frames },
	{ 0 },
};

static int run(int count, char **operands)
{
	const struct decode_sink sink = packet_listing_sink(&listing);
	struct capture_summary summary;
	struct output output;
	int err;

	(void)count;
	if ((err = images_open(&capture_options.images)) || (err = result_open(&output)))
		return err;
	listing.has_id = capture_options.has_id;
	listing.id = capture_options.id;
	line_writer_init(&writer, &output);
	err = listing_run(operands[0], &capture_options, &sink, &writer, &summary);
	capture_summary_free(&summary);
	return output_close(&output, err);
}

const struct cli_command packets_command = {
	.name = "packets",
	.summary = "List the packets of a CoreSight trace",
	CLI_ONE_CAPTURE,
	.description = "The lines are those of perf report -D and OpenCSD. No image is needed.\n",
	.examples = "fwtrace packets perf.data\n"
		    "fwtrace packets --bytes --id 0x10 snapshot/\n"
		    "fwtrace packets --frames --core cortex-m4 swo.bin\n",
	.options = { options, coresight_options, image_options, output_options },
	.run = run,
};
