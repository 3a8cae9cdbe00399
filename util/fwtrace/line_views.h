/* What the commands that show instructions and source lines share. */
#pragma once

#include "common/analysis.h"
#include "view/lines/sources.h"

/* Which code to list, and where its source is. */
extern const struct cli_option source_options[];
extern struct path_remaps source_remaps;
extern struct selection source_selection;

cli_setter source_add_remap; /* struct path_remaps */
#define REMAP_OPTION                                                                 \
	{                                                                            \
		"remap", 0, "OLD=NEW",                                               \
			"sources that were built in OLD are in NEW now; repeatable", \
			source_add_remap, &source_remaps                             \
	}

#define LINE_VIEW_OPTION_GROUPS instruction_filter_options, ANALYSIS_OPTION_GROUPS

/* Adds the captures up, and has write() put the result in -o's file. */
int line_view_run(struct analysis_needs needs, int count, char **captures,
		  int (*write)(FILE *file, const struct code_profile *code));

/* For a command that runs the pipeline itself: finishes the profile, with every image in it. */
int line_view_finish(struct code_profile *code, struct pipeline *pipeline);

/* Says that function records gave only `what`, and what would give more. */
void line_view_note_records(const char *what);
