/* What the commands that show calls share: their options, and the run through the captures. */
#pragma once

#include "analysis/filter/selection.h"
#include "analysis/profile/profile.h"
#include "base/input.h"
#include "common/cli.h"
#include "common/coresight_options.h"
#include "common/image_options.h"
#include "pipeline/pipeline.h"

/* What to count, and how. */
extern const struct cli_option analysis_options[];

/* The groups that every such command has after its own.  */
#define ANALYSIS_OPTION_GROUPS output_options, image_options, analysis_options, coresight_options

struct analysis_needs {
	bool image;               /* fall back on the default image, and fail without any */
	bool image_if_it_matches; /* use the default image for a stage with its build ID */
	bool instructions;        /* needs instruction trace, not function records */
	bool counts_only;         /* as --cost instructions */
	bool real_frames_only;    /* as --no-inline */
	bool may_lack_calls;      /* accept a trace with no calls, and a stripped image */
	bool addresses_only;      /* a stripped image will do */
	bool shows_totals;        /* costs that include callees, which need whole stacks */
	bool is_flat;             /* shows a profile without its arcs: see profile_flat_sink() */
	bool places_text, nests_records;  /* as in struct pipeline_options */
	const char *refuses_samples;      /* likewise */
	bool prefers_samples;             /* likewise */
	const struct address_map *images; /* in place of those that the options name */
	/* For a command that writes as it reads. Progress then shows only if that is to a file. */
	void (*before_read)(void *ctx, const struct input *input);
	void *ctx;
};

/* Turns the command line into a pipeline's options, and opens the images. */
int analysis_choose(struct analysis_needs needs, struct pipeline_options *options);

/*
 * Sends every capture through the filters to the sink. Call pipeline_free() afterwards, even
 * after an error. Tracks and cores last until then.
 */
int analysis_run(struct pipeline *pipeline, const struct event_sink *sink,
		 struct analysis_needs needs, int count, char **captures);

/* A limit was exceeded. Distinct from the failures, 1 and 2, because a result was written. */
#define EXIT_OVER_LIMIT 3

/* Lost data could hide anything, so it fails the check that `option` asks for, with a note. */
bool analysis_may_judge(const struct events *events, const char *option, bool allow_losses);

typedef int analysis_show_fn(const struct profile *profile, const struct pipeline *pipeline);

/* For a view of totals: adds the captures up, and calls show() with the result. */
int analysis_profile(struct analysis_needs needs, int count, char **captures,
		     analysis_show_fn *show);

/* The options that choose a part of a capture. A view of instructions takes only the second group.
 */
extern const struct cli_option call_filter_options[], stage_filter_options[],
	instruction_filter_options[];
#define FILTER_OPTION_GROUPS call_filter_options, stage_filter_options, instruction_filter_options

extern struct selection filter_selection;

cli_setter filter_set_time; /* struct window_edge */

/* Fails if the options contradict each other. */
int filter_options_check(void);

/* Shows progress on a terminal, after the first second. Call it before each read. */
void progress_show(const struct input *input);
/* Erases the progress line. Notes erase it automatically. */
void progress_clear(void);

extern const struct cli_option gmon_options[];

/* genprof and `fwtrace gmon`: writes gmon.out or -o's file, and one more for each further image. */
int gmon_files_run(int count, char **captures);
