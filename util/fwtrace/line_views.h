/* What the commands that show instructions and source lines share. */
#pragma once

#include "common/analysis.h"
#include "view/lines/sources.h"

/* --remap */
extern const struct cli_option source_options[];
extern struct path_changes source_changes;

/* Adds the captures up, and has write() put the result in -o's file. */
int line_view_run(struct analysis_needs needs, int count, char **captures,
		  int (*write)(FILE *file, const struct code_profile *code));

/* The lines of the functions that the filters select. Free them even after an error. */
int line_view_lines(struct line_profile *lines, const struct code_profile *code);

/* Says that function records gave only `what`, and what would give more. */
void line_view_note_records(const char *what);
