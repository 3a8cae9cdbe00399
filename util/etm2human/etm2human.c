/* Decodes the buffer of an ETMv3 trace unit, as an OMAP3's ETB holds it. */
#include <sys/stat.h>

#include "common/cli.h"
#include "common/coresight_options.h"
#include "common/image_options.h"
#include "decode/coresight/registers.h"
#include "pipeline/pipeline.h"
#include "view/listing/flow_listing.h"
#include "view/listing/packet_listing.h"
#include "view/totals.h"

/* The OMAP3 kernel driver's ETMCR, without what -C and -c choose. */
#define BASE_ETMCR             0x091a
#define ETMCR_CONTEXT_ID_SHIFT 14

enum debug_detail {
	DEBUG_EVENTS = 1 << 0,
	DEBUG_PACKETS = 1 << 1,
	DEBUG_BYTES = 1 << 2,
	DEBUG_TOTALS = 1 << 3,
};

static const char *raw_path, *hex_path;
static bool cycle_accurate;
static uint32_t context_id_code;
static uint64_t debug;

static struct line_writer writer;
static struct flow_listing flow;

static const char *set_context_id_bytes(void *target, const char *value)
{
	uint64_t bytes;

	if (cli_set_number(&bytes, value) || bytes == 3 || bytes > 4)
		return "0, 1, 2 or 4";
	*(uint32_t *)target = MIN(bytes, 3);
	return NULL;
}

static const struct cli_option options[] = {
	{ "input", 'i', "RAW", "read a raw buffer", cli_set_string, &raw_path },
	{ "hex", 'h', "HEX", "read a hex dump, which may be inside a console log", cli_set_string,
	  &hex_path },
	{ NULL, 'H', "HEX", "the same as -h", cli_set_string, &hex_path },
	{ "cycle-accurate", 'C', NULL, "the trace counts cycles", cli_set_flag, &cycle_accurate },
	{ "context-id", 'c', "N", "the bytes in a context ID: 0 (the default), 1, 2 or 4",
	  set_context_id_bytes, &context_id_code },
	{ "reverse-words", 'R', NULL, "reverse the bytes of each 32-bit word", cli_set_flag,
	  &capture_options.reverse_words },
	{ "debug", 'D', "N", "also print: 1 events, 2 packets, 4 their bytes, 8 totals; 15 is all",
	  cli_set_number, &debug },
	{ "core", 0, "NAME", "the CPU model, if it is not a Cortex-A8", set_core_option,
	  &capture_options.cpu_model },
	{ "reg", 0, "NAME=VALUE", "a trace register as it was while tracing; repeatable",
	  add_register_option, &capture_options },
	{ 0 },
};

static int describe_source(void)
{
	struct capture_options *capture = &capture_options;
	const struct register_setting etmcr = {
		.name = "ETMCR",
		.value = BASE_ETMCR | (cycle_accurate ? ETMCR_CYCLE_ACCURATE : 0) |
			 context_id_code << ETMCR_CONTEXT_ID_SHIFT,
		.is_assumed = true,
	};

	if (!capture->cpu_model)
		capture->cpu_model = cpu_model_find("Cortex-A8");
	if (capture->cpu_model->protocol != &etm3_protocol)
		return diag_fail(&cli_diag, ERR_USAGE, "a %s has no ETMv3; use fwtrace flow",
				 capture->cpu_model->name);
	capture->kind = raw_path ? CAPTURE_RAW : CAPTURE_LOG;
	capture->registers.items[0] = etmcr;
	return 0;
}

/*
 * A buffer does not say whether branches were broadcast. If they were not, the addresses inferred
 * without an image disagree with most of the trace's sync points.
 */
static int check_broadcast(const struct capture_summary *summary)
{
	for (size_t i = 0; !summary->had_code && i < summary->totals.sources.count; i++) {
		const struct source_stats *stats = &summary->totals.sources.items[i].stats;

		if (stats->mismatches && stats->mismatches * 4 >= stats->sync_points)
			return diag_fail(
				&cli_diag, ERR_EMPTY,
				"%s: the addresses cannot be known without an image (-e): "
				"they disagree with the sync points, so branch broadcast was off, "
				"or -C or -c is wrong",
				summary->info.name);
	}
	return 0;
}

/* A file can be checked before a wrong address is printed; a pipe only afterwards. */
static int check_file(const char *path)
{
	const struct flow_sink count_only = { 0 };
	const struct decode_sink sink = { .flow = &count_only };
	struct capture_summary summary;
	struct diag quiet = { 0 };
	struct stat status;

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;

	/* The real run will meet any error again, and report it. */
	int err = capture_decode(path, &capture_options, &sink, &quiet, &summary) ?
			  0 :
			  check_broadcast(&summary);

	capture_summary_free(&summary);
	return err;
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	(void)ctx;
	return flow_listing_begin(&flow, buffer);
}

static int list(const char *path, struct output *output)
{
	struct packet_listing packets = { .writer = &writer, .with_bytes = debug & DEBUG_BYTES };
	struct decode_sink sink = packet_listing_sink(&packets);
	struct capture_summary summary;

	sink.begin = begin;
	sink.flow = &flow.sink;
	sink.wants_sizes = false;
	if (!(debug & (DEBUG_PACKETS | DEBUG_BYTES)))
		sink.packet = NULL;
	line_writer_init(&writer, output);
	flow_listing_init(&flow, (struct flow_listing_style){ .events = debug & DEBUG_EVENTS },
			  &writer, &summary.info);

	int err = listing_run(path, &capture_options, &sink, &writer, &summary);

	if (debug & DEBUG_TOTALS && summary.info.buffers)
		source_table_write(output->file, &summary.totals);
	if (!err)
		err = check_broadcast(&summary);
	flow_listing_free(&flow);
	capture_summary_free(&summary);
	return err;
}

static int run(int count, char **operands)
{
	const char *path = raw_path ? raw_path : hex_path;
	struct output output;
	int err;

	(void)count;
	(void)operands;
	if (!path || (raw_path && hex_path))
		return diag_fail(&cli_diag, ERR_USAGE, "expected either -i RAW or -h HEX");
	if ((err = named_files_add_input(path)) || (err = describe_source()) ||
	    (err = images_open(&capture_options.images)) ||
	    (!capture_options.images->mappings.count && (err = check_file(path))) ||
	    (err = result_open(&output)))
		return err;
	return output_close(&output, list(path, &output));
}

static const struct cli_command command = {
	.name = "etm2human",
	.summary = "List the instructions in an ETMv3 trace buffer",
	.operands = "-i RAW | -h HEX",
	.description =
		"ARM-state code that was traced with branch broadcast needs no image. Thumb code,\n"
		"and trace without broadcast, need -e. With an image, X becomes the opcode.\n",
	.examples = "etm2human -C -c 4 -i tracebuf.bin\n"
		    "etm2human -C -c 4 -e vmlinux -h console.log\n",
	.options = { options, image_options, output_options },
	.run = run,
};

int main(int argc, char **argv)
{
	/* The first entry is reserved for ETMCR, so that --reg overrides it. */
	if (!array_push(&capture_options.registers, (struct register_setting){ 0 }))
		return cli_finish(command.name, ERR_MEMORY);
	return cli_main(command.name, &command, argc, argv);
}
