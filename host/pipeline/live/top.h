/* Decodes a recording as it is made, and shows what is hottest. See docs/commands/top.md. */
#pragma once

#include "pipeline/live/recorder.h"
#include "pipeline/pipeline.h"
#include "view/live/top_display.h"

/* `recording` must have no `copy` and no `stop_flag`. Notes come from other threads. */
int top_run(const struct recorder_options *recording, const struct pipeline_options *decoding,
	    const struct top_display_options *showing, struct diag *diag);
