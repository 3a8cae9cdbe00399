/* The options that choose a part of a capture, for every view of calls. */
#pragma once

#include "analysis/filter/selection.h"
#include "common/cli.h"

extern const struct cli_option filter_options[];
/* Those of them that also work for a view of instructions. Use one group or the other. */
extern const struct cli_option instruction_filter_options[];

extern struct selection filter_selection;

/* Fails if the options contradict each other. */
int filter_options_check(void);
