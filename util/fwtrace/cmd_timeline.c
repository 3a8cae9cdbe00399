#include <inttypes.h>

#include "common/analysis.h"
#include "view/timeline/timeline.h"

/* Some hundreds of megabytes, where viewers in a browser begin to run out of memory. */
#define MANY_EVENTS 5000000

static void note_viewer_limits(const struct timeline *timeline)
{
	enum cost_unit unit = timeline->out.events->unit;

	if (unit != UNIT_NANOSECONDS)
		diag_note(&cli_diag, "the viewer's microseconds stand for %s; for real time use %s",
			  cost_unit_name(unit),
			  unit == UNIT_TICKS ?
				  "--timestamp-hz" :
				  "CONFIG_TRACE_ETM_TIMESTAMPS=y, --cost time and --timestamp-hz");
	if (timeline->out.written > MANY_EVENTS)
		diag_note(
			&cli_diag,
			"%" PRIu64
			" events may be too many for a viewer; use --depth, --hide, --from and --to",
			timeline->out.written);
}

static int run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true,
					      .refuses_samples = "a timeline" };
	struct timeline timeline;
	const struct event_sink sink = timeline_sink(&timeline);
	struct pipeline pipeline;
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	timeline_init(&timeline, output.file, &pipeline.events);
	err = analysis_run(&pipeline, &sink, needs, count, captures);
	if (!err)
		err = timeline_finish(&timeline);
	if (!err)
		note_viewer_limits(&timeline);
	timeline_free(&timeline);
	pipeline_free(&pipeline);
	return output_close(&output, err);
}

const struct cli_command timeline_command = {
	.name = "timeline",
	.summary = "Write a timeline for Perfetto",
	CLI_ONE_CAPTURE,
	.description = "The file is trace-event JSON: open it at ui.perfetto.dev.\n",
	.examples =
		"fwtrace timeline -e firmware.elf -o boot.json serial.log\n"
		"fwtrace timeline -e firmware.elf --from 20ms --to 25ms -o part.json serial.log\n",
	.options = { FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
