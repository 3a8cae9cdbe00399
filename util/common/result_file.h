/* The -o and --json options. */
#pragma once

#include "base/output.h"
#include "common/cli.h"

extern const struct cli_option output_options[], json_options[];
extern const char *output_path; /* NULL without -o */
extern bool output_json;

/* Opens -o's file, or standard output. Finish with output_close(). */
int result_open(struct output *output);
