/* What `record` and `top` share: where to read from, what to save, and when to stop. */
#pragma once

#include "common/cli.h"
#include "pipeline/live/recorder.h"

extern const struct cli_option link_option_group[], recording_option_group[];
#define LIVE_OPTION_GROUPS link_option_group, recording_option_group

#define LIVE_OPERANDS "(--port DEVICE | --tcp HOST:PORT | --openocd HOST:PORT | --stdin)"

/* What the options were set to. */
extern struct recorder_options recording;

cli_setter live_set_seconds; /* double */

/* Checks and completes `recording`, and makes the signals that stop it wait for the recorder. */
int live_prepare(void);
