/* What genprof and `fwtrace gmon` do. */
#pragma once

#include "common/cli.h"

extern const struct cli_option gmon_options[];

/* Writes gmon.out, or -o's file, and one more beside it for each further image. */
int gmon_files_run(int count, char **captures);
