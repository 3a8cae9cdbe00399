#include "common/analysis.h"
#include "view/dress.h"

static struct dress dress;

static const struct cli_option options[] = {
	{ "functions", 'f', NULL, "add the functions' names", cli_set_flag, &dress.with_names },
	{ 0 },
};

static void flush_before_waiting(void *ctx, const struct input *input)
{
	if (input->live)
		dress_flush(ctx);
}

static int note_missing_lines(void)
{
	const struct address_map *images;
	int err = images_open_or_default(&images);

	for (size_t i = 0; !err && i < images->mappings.count; i++) {
		const struct image *image = images->mappings.items[i].image;

		if (!image->has_lines && image->function_count && !image->debug_problem[0])
			diag_note(&cli_diag,
				  "%s: has no line numbers (compile with -g); showing names",
				  image->path);
	}
	return err;
}

static int run(int count, char **logs)
{
	const struct analysis_needs needs = { .image = true,
					      .before_read = flush_before_waiting,
					      .ctx = &dress };
	const struct event_sink sink = dress_sink(&dress);
	struct pipeline pipeline;
	struct output output;
	int err = note_missing_lines();

	if (!err)
		err = result_open(&output);
	if (err)
		return err;
	dress.file = output.file;
	err = count ? analysis_run(&pipeline, &sink, needs, count, logs) :
		      analysis_run(&pipeline, &sink, needs, 1, (char *[]){ "-" });
	dress_flush(&dress);
	dress_free(&dress);
	pipeline_free(&pipeline);
	return output_close(&output, err);
}

static const struct cli_command command = {
	.summary = "Replace each call record in a console log with its source lines",
	.operands = "[LOG]",
	.max_operands = 1,
	.works_in_place = true,
	.description =
		"Each record becomes 'callerfile:line calls calleefile:line', and all other text passes\n"
		"through. With no LOG it reads standard input, line by line as it comes. Without -e it\n"
		"takes $FWTRACE_ELF, else the last image built here.\n",
	.examples = "log2dress -e firmware.elf serial.log\n"
		    "cat /dev/ttyUSB0 | log2dress -f -e firmware.elf -\n",
	.options = { options, ANALYSIS_OPTION_GROUPS },
	.run = run,
};

int main(int argc, char **argv)
{
	return cli_main("log2dress", &command, argc, argv);
}
