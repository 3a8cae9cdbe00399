/* The line that a flow listing gives an event. */
#pragma once

#include "decode/flow/flow.h"

#define EVENT_TEXT_MAX 192

/* Returns it without a newline, in `text` or as a constant. */
const char *event_text(const struct trace_source *source, const struct flow_event *event,
		       char text[EVENT_TEXT_MAX]);
