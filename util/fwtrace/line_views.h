/* What the commands that show instructions and source lines share. */
#pragma once

#include "common/analysis.h"
#include "view/lines/sources.h"

/* Which code to list, and where its source is. */
extern const struct cli_option source_options[];
extern struct path_remaps source_remaps;
extern struct selection source_selection;

#define LINE_VIEW_OPTION_GROUPS instruction_filter_options, ANALYSIS_OPTION_GROUPS

/* Adds the captures up, and has write() put the result in -o's file. */
int line_view_run(struct analysis_needs needs, int count, char **captures,
		  int (*write)(FILE *file, const struct code_profile *code));

/* Says that function records gave only `what`, and what would give more. */
void line_view_note_records(const char *what);
